import { groupBy, unique } from "../../core/collections.js";
import type { Intent } from "../../core/contract.js";
import { listed } from "../../core/text.js";
import { type Effect, type Finding, finding, mostSevereFirst, placeOf } from "../../core/verdict/finding.js";
import type { DanglingReference } from "../../languages/references/reader.js";
import { languagesWith } from "../../languages/registry.js";
import { UnreadableSourceError } from "../../languages/syntax/tree.js";
import { type BuiltInCheck, type CheckContext, isRequired, type StepResult } from "../check.js";
import { statusOf } from "../rules/status.js";
import { wrongCalls } from "./rules/calls.js";
import { type Comparison, changedModules, isShipped } from "./rules/comparison.js";
import { dropped, unconnected } from "./rules/connections.js";
import { undeclared } from "./rules/dependencies.js";
import { qualifiedNameOf, type Removal } from "./rules/removals.js";
import { unresolved } from "./rules/unresolved.js";
import { searchReferences } from "./search.js";
import { snapshotOf } from "./snapshot.js";

const check = "references";
const MAX_FINDINGS = 50;

/** What a change left dangling. Where the check is required, as for a delete, it searches further and a doubt blocks. */
export const references: BuiltInCheck = {
  name: check,
  stage: "tests",
  starts: "beside the tests",
  enabled: ({ checks }) => !checks.some(({ name }) => name === check),
  async run(context) {
    const { contract, candidate, repository } = context;
    if (candidate.changes.length === 0) return {};
    const [before, after] = await Promise.all([
      snapshotOf(repository, contract.base),
      snapshotOf(repository, candidate.commit),
    ]);
    const comparison = { before, after, changes: candidate.changes };
    if (isRequired(contract, check))
      return { steps: [{ purpose: "uses of what was removed", run: () => searchFully(context, comparison) }] };
    try {
      return { findings: await searchQuickly(comparison, contract.intent) };
    } catch (error) {
      if (!(error instanceof UnreadableSourceError)) throw error;
      return { not_checked: [`Whether the change leaves a name dangling: ${error.message}.`] };
    }
  },
};

export async function searchQuickly(whole: Comparison, intent: Intent): Promise<Finding[]> {
  // A file that does not parse seems to have lost what it still holds. The syntax check answers for it.
  const broken = (await changedModules(whole)).filter(({ current }) => current?.hasSyntaxError).map(({ path }) => path);
  const comparison = { ...whole, changes: whole.changes.filter(({ path }) => !broken.includes(path)) };
  const { references: uses } = await searchReferences(comparison, "quick");
  return [...stillReferenced(uses, "risk_medium"), ...(await otherFaults(comparison, intent, uses))];
}

async function searchFully(context: CheckContext, comparison: Comparison): Promise<StepResult> {
  const { intent } = context.contract;
  const { removals, references: uses } = await searchReferences(comparison, "full");
  const unread = comparison.changes
    .flatMap(({ old_path }) => old_path ?? [])
    .filter((path) => isShipped(path) && !context.languageWith("references", path));
  const findings = [
    ...stillReferenced(uses, "unproven_author"),
    ...(isOrdinary(intent) ? [] : await exposures(comparison, removals)),
    ...(await otherFaults(comparison, intent, uses)),
    ...unreadable(unread),
  ];
  const removed = removals.filter(({ kind }) => kind !== "import");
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

async function otherFaults(
  comparison: Comparison,
  intent: Intent,
  known: readonly DanglingReference[],
): Promise<Finding[]> {
  const places = new Set(known.map(placeOf));
  const findings = [
    ...(await unresolved(comparison)).filter((one) => !places.has(placeOf(one))),
    ...(await wrongCalls(comparison)),
  ];
  for (const { references: reader } of languagesWith("references"))
    findings.push(
      ...(await undeclared(comparison, reader.dependencies, (path) => comparison.after.rulesOf(path) === reader)),
    );
  if (isOrdinary(intent)) findings.push(...(await dropped(comparison)), ...(await unconnected(comparison)));
  return mostSevereFirst(findings).slice(0, MAX_FINDINGS);
}

/** A delete declares its removals, and a refactor answers for them in the behaviour diff. */
const isOrdinary = (intent: Intent): boolean => intent === "change" || intent === "fix";

function stillReferenced(uses: readonly DanglingReference[], ifDoubtful: Effect): Finding[] {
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
          effect: ifDoubtful,
          hint: "Remove or spell out this use, or keep the definition. A person who knows that it is unused can accept the change.",
        });
  });
}

async function exposures({ before }: Comparison, removals: readonly Removal[]): Promise<Finding[]> {
  const published: { removal: Removal; publisher: string }[] = [];
  for (const removal of removals.filter(({ kind }) => kind !== "nested")) {
    const publisher = await before.publisherOf(removal);
    if (publisher !== null) published.push({ removal, publisher });
  }
  const registered = removals.filter((removal) => removal.registered && isShipped(removal.file));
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
