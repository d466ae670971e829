// A task may begin on uncommitted work, or on a commit that the user then erases. Neither is ever delivered: the change
// goes onto a commit that the user has.
import type { Candidate, FactOf } from "../ledger/events.js";
import { listed } from "../text.js";
import type { Verification } from "../verdict/verdict.js";
import type { RunState } from "./run-state.js";

/** What the run's change is delivered as. Null while it stands on uncommitted work, or on a change that is not delivered. */
export function deliverableOf({ contract, separated }: RunState, candidate: Candidate): Candidate | null {
  return separated?.candidate ?? (contract.base_has_uncommitted_work || contract.after ? null : candidate);
}

/** The commit that a delivered change stands on. */
export function deliveryBaseOf({ contract, separated }: RunState): string {
  return separated?.base ?? contract.base;
}

/** The run's last change and its verdict, as they are on the commit that it is delivered on. */
export function finalChangeOf(
  run: RunState,
): { base: string; candidate: Candidate; verification: Verification } | null {
  const { candidate, verification } = run.separated ?? run.attempts.at(-1) ?? {};
  return candidate?.changes.length && verification ? { base: deliveryBaseOf(run), candidate, verification } : null;
}

/** The files whose diff is not the one that was shown. */
export function filesThatDiffer(shown: Candidate, moved: Pick<Candidate, "changes">): string[] {
  const describe = ({ changes }: Pick<Candidate, "changes">): Map<string, string> =>
    new Map(changes.map(({ path, old_path, lines }) => [path, `${old_path} ${lines}`]));
  const [before, after] = [describe(shown), describe(moved)];
  return [...new Set([...before.keys(), ...after.keys()])].filter((path) => before.get(path) !== after.get(path));
}

/** What is wrong now that was not wrong with the change as it was accepted, or null. */
export function newProblemIn(now: Verification, accepted: Pick<Verification, "findings">): string | null {
  const known = new Set(accepted.findings.map(({ rule, effect, path }) => `${rule} ${effect} ${path}`));
  const problem = now.findings.find(
    ({ rule, effect, path }) => effect !== "note" && !known.has(`${rule} ${effect} ${path}`),
  );
  return problem?.message ?? null;
}

export function editsThatWork({ contract }: RunState, paths: readonly string[]): string {
  return `It ${contract.base_has_uncommitted_work ? "edits that work" : "no longer fits"} in ${listed(paths)}.`;
}

export function waitForCommit({ runId, contract }: RunState, problem: string): FactOf<"run_suspended"> {
  const [cause, remedy] = contract.base_has_uncommitted_work
    ? ["the change needs your uncommitted work, which cbc does not deliver", "Commit that work"]
    : ["the change needs a commit that is on none of your branches any more", "Check out a branch that it fits"];
  return {
    type: "run_suspended",
    state: "waiting_human",
    reason: `${cause}. ${problem} ${remedy} and \`cbc approve ${runId}\`, or take the change with \`cbc apply ${runId}\``,
  };
}
