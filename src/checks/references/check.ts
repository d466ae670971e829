import { groupBy, unique } from "../../core/collections.js";
import { kindOf } from "../../core/file-kind.js";
import { listed } from "../../core/text.js";
import { type Finding, finding } from "../../core/verdict/finding.js";
import type { DanglingReference } from "../../languages/references/reader.js";
import { type BuiltInCheck, type CheckContext, isRequired, type StepResult } from "../check.js";
import { statusOf } from "../rules/status.js";
import { qualifiedNameOf } from "./rules/removals.js";
import { type Deletion, searchReferences } from "./search.js";

const check = "references";
const MAX_FINDINGS = 50;

/** Whether anything still uses what the change removed. */
export const references: BuiltInCheck = {
  name: check,
  stage: "tests",
  enabled: (contract) => isRequired(contract, check),
  run: async (context) =>
    context.candidate.changes.length === 0
      ? {}
      : { steps: [{ purpose: "uses of what was removed", run: () => findUses(context) }] },
};

async function findUses(context: CheckContext): Promise<StepResult> {
  const { contract, candidate, repository } = context;
  const deletion = await searchReferences(repository, contract.base, candidate.commit, candidate.changes);
  const unread = candidate.changes
    .flatMap(({ old_path }) => old_path ?? [])
    .filter((path) => kindOf(path) === "shipped" && !context.languageWith("references", path));
  const findings = [...stillReferenced(deletion.references), ...exposures(deletion), ...unreadable(unread)];
  const removed = deletion.removals.filter(({ kind }) => kind !== "import");
  return {
    status: statusOf(findings),
    findings,
    not_checked: [
      removed.length > 0
        ? "Uses outside this repository."
        : "No definition was removed, so only uses of removed files and imports were sought.",
    ],
    log: removed.map((removal) => `removed: ${removal.file}::${qualifiedNameOf(removal)}\n`).join(""),
  };
}

function stillReferenced(uses: readonly DanglingReference[]): Finding[] {
  const certainFirst = uses.toSorted((a, b) => Number(a.doubt !== null) - Number(b.doubt !== null));
  const places = [...groupBy(certainFirst, ({ path, line }) => `${path}:${line}`).values()];
  return places.slice(0, MAX_FINDINGS).flatMap((here) => {
    const [first] = here;
    if (!first) return [];
    const { path, line, doubt } = first;
    const subjects = listed(unique(here.filter((other) => other.doubt === doubt).map(({ subject }) => subject)));
    return doubt === null
      ? finding("still-referenced", `${subjects} was removed, but is still used here.`, {
          check,
          path,
          line,
          hint: "Remove this use as well, or keep the definition.",
        })
      : finding("still-referenced", `${subjects} was removed, and may still be used here: ${doubt}.`, {
          check,
          path,
          line,
          effect: "unproven_author",
          hint: "Remove or spell out this use, or keep the definition. A person who knows that it is unused can accept the change.",
        });
  });
}

function exposures({ published, removals }: Deletion): Finding[] {
  const registered = removals.filter((removal) => removal.registered && kindOf(removal.file) === "shipped");
  return [
    ...published.map(({ removal, publisher }) => ({
      removal,
      why: `${publisher} offered it to code outside this repository`,
    })),
    ...registered.map((removal) => ({ removal, why: "its decorator may have handed it to a framework" })),
  ].map(({ removal, why }) =>
    finding("published-name-removed", `${qualifiedNameOf(removal)} was removed, and ${why}.`, {
      check,
      path: removal.file,
    }),
  );
}

function unreadable(paths: readonly string[]): Finding[] {
  return paths.slice(0, 1).map((path) =>
    finding("check-not-run", `References cannot be searched in the language of ${listed(paths)}.`, {
      check,
      path,
      hint: 'Use --intent change, or declare a check named "references" in cbc.yaml, such as a build of everything.',
    }),
  );
}
