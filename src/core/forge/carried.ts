// What a run takes over from the forge, and from the run before it.
import type { RunState } from "../run/run-state.js";
import { excerpt, fenced } from "../text.js";

const MAX_ITEMS = 12;
const MAX_DETAIL_CHARS = 2500;

/** The attempt only judges a change that is there already, and needs no agent. */
export function isCarriedWithoutConflicts({ carried }: RunState, attempt: number): boolean {
  return attempt === 1 && carried?.conflicts.length === 0;
}

/** For the agent's prompt. Empty unless the run is there to fix a conflict, or CI. */
export function forgeFeedback({ carried, cause, before }: RunState): string {
  const told = (intro: string, items: readonly (readonly [name: string, detail: string])[]): string =>
    items.length === 0
      ? ""
      : [intro, ...items.slice(0, MAX_ITEMS).map(([name, text]) => fenced(`${name}\n${text}`))].join("\n\n");
  if (carried) {
    return told(
      "This goal was met once, but the base has moved since. The edits that still fit are in the folder. " +
        "These did not fit, so their files are as the new base has them. Redo them, and keep what the base has gained.",
      carried.conflicts.map(({ path, detail }) => [path, detail]),
    );
  }
  const checks = (cause === "remediation" && before?.forgeState.observation?.checks) || [];
  return told(
    "The change passed the checks here, but the pull request's own CI failed. This is what it said:",
    checks
      .filter(({ state }) => state === "failed")
      .map(({ name, detail }) => [name, excerpt(detail, MAX_DETAIL_CHARS)]),
  );
}
