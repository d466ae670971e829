// Which of a challenger's tests count, and what their results on a change come to.
import type { ChallengeOutcome, ChallengeTest } from "../../../core/challenge/facts.js";
import { groupBy } from "../../../core/collections.js";
import { nameOf } from "../../../core/paths.js";
import { excerpt, listed } from "../../../core/text.js";
import { type Finding, finding } from "../../../core/verdict/finding.js";
import { headline } from "../../tests/rules/failures.js";
import { mentions } from "./missing-names.js";
import { failedWith, type Observation, speaksFor } from "./observation.js";

/** Where a test can have got its names from. */
export interface NameSources {
  goal: string;
  /** The challenge's files, by their paths. */
  files: ReadonlyMap<string, string>;
  /** Those of the missing names that some file of the base has. */
  inBase: ReadonlySet<string>;
  /** The names of the base's files and folders, without their extensions. */
  modules: ReadonlySet<string>;
}

const MAX_DETAIL_CHARS = 2000;

/** The missing names that the test itself asks for. Any other is missed by the code under test. */
function askedFor({ path, missing }: Observation, { files }: NameSources): Observation["missing"] {
  return missing.filter(({ name }) => mentions(files.get(path) ?? "", name));
}

function guessIn(seen: Observation, sources: NameSources): string | null {
  const guess = askedFor(seen, sources).find(
    ({ name, kind }) => !mentions(sources.goal, name) && !(kind === "member" && sources.inBase.has(name)),
  );
  return guess ? `it guesses the name ${guess.name}, which the goal does not give` : null;
}

/** What the base makes of a test: its kind, or why it is dropped. */
export function sortOnBase(
  seen: Observation,
  asserts: boolean,
  sources: NameSources,
): Pick<ChallengeTest, "kind" | "loads"> | { reason: string } {
  const { status, failure } = seen;
  if (status === "flaky") return { reason: "it passes and fails by turns on the base" };
  if (status === "skipped") return { reason: "it is skipped, or marked as expected to fail" };
  if (!asserts) return { reason: "it asserts nothing" };
  if (!failure) return { kind: "keep", loads: true };
  // The goal may well name a module that the test imports by a wrong path.
  const misplaced = askedFor(seen, sources).find(({ name, kind }) => kind === "module" && sources.modules.has(name));
  const reason = misplaced ? `it looks for ${misplaced.name} in the wrong place` : guessIn(seen, sources);
  if (reason) return { reason };
  return status === "failed" || askedFor(seen, sources).length > 0
    ? { kind: "goal", loads: status === "failed" }
    : { reason: `it does not load: ${headline(failure)}` };
}

/** Why a test's result on a change counts for nothing, or null if it counts. */
function doubtAbout(test: ChallengeTest, seen: Observation | undefined, sources: NameSources): string | null {
  if (!seen) return "it gave no result on the change";
  if (seen.status === "flaky") return "it passes and fails by turns on the change";
  if (!seen.failure || test.kind === "keep") return null;
  // On the base, one missing name hides the next. A name that the base has, the change may have removed.
  const unknown = { ...seen, missing: seen.missing.filter(({ name }) => !sources.inBase.has(name)) };
  const lacksGivenName = askedFor(seen, sources).some(({ name }) => mentions(sources.goal, name));
  const neverLoaded = seen.status === "unloaded" && !test.loads && !lacksGivenName;
  return guessIn(unknown, sources) ?? (neverLoaded ? `it does not load: ${headline(seen.failure)}` : null);
}

export function outcomeOf(
  tests: readonly ChallengeTest[],
  observations: readonly Observation[],
  sources: NameSources,
): ChallengeOutcome {
  const judged = tests.map((test) => {
    const own = observations.filter((seen) => speaksFor(seen, test));
    const found = own.find(({ failure }) => failure) ?? own.find(({ status }) => status !== "skipped");
    // The code can end a run early, or have a test skipped.
    const seen =
      found ?? (test.loads ? failedWith(test, "It ran on the base, and gave no result on the change.") : undefined);
    return { test, failure: seen?.failure, doubt: doubtAbout(test, seen, sources) };
  });
  const counted = judged.filter(({ doubt }) => doubt === null);
  const doubted = groupBy(
    judged.filter(({ doubt }) => doubt !== null),
    ({ doubt }) => doubt,
  );
  const failed = counted.flatMap(({ test, failure }) => (failure ? { test, failure } : []));
  return {
    results: counted.map(({ test: { path, name }, failure }) => ({
      path,
      name,
      passed: !failure,
      ...(failure && { detail: excerpt(failure.message ?? "", MAX_DETAIL_CHARS) }),
    })),
    findings: failed.map(({ test, failure }, at): Finding => {
      const { path, line, name, check, kind, source } = test;
      const fails = kind === "keep" ? "passed before the change and now fails" : "still fails";
      const isFirstOfFile = failed.findIndex((other) => other.test.path === path) === at;
      return finding("challenge-fails", `The challenger's test "${name}" ${fails}: ${headline(failure)}`, {
        path,
        line,
        check,
        test: name,
        detail: `${source}\n\n${excerpt(failure.message ?? "", MAX_DETAIL_CHARS)}`,
        ...(isFirstOfFile && { attachments: [{ name: nameOf(path), detail: sources.files.get(path) ?? "" }] }),
      });
    }),
    not_checked: [...doubted].map(
      ([doubt, own]) => `The challenger's ${listed(own.map(({ test }) => `"${test.name}"`))}: ${doubt}.`,
    ),
  };
}
