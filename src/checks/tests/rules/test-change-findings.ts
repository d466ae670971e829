import { groupBy } from "../../../core/collections.js";
import type { TestSource } from "../../../core/outline.js";
import { firstLine, listed, plural } from "../../../core/text.js";
import { type Finding, finding, HOW_TO_DECLARE } from "../../../core/verdict/finding.js";
import { hasFailed, titleOf } from "../../../core/verdict/test-run.js";
import { type Comparison, mayChange } from "./comparison.js";
import { failingLines, headline, nameFor } from "./failures.js";
import { expectations } from "./rewording.js";
import type { Suite } from "./suite.js";
import type { Fate, Muting } from "./test-changes.js";

const MUTINGS: Record<Exclude<Muting, "skipped by the code">, string> = {
  removed: "was removed",
  skipped: "is now skipped",
  inverted: "is now marked as expected to fail",
  loosened: "was loosened so that it no longer says what the result should be",
};

export function findingsFor(comparison: Comparison, fates: readonly Fate[]): Finding[] {
  const kindOf = (fate: Fate): string =>
    fate.is === "removed" ? `${fate.why} ${fate.group.file}` : fate.is === "vanished" ? fate.is : fate.test.id;
  return [...groupBy(fates, kindOf).values()].flatMap(([first, ...rest]) =>
    first ? [describe(comparison, first, rest)] : [],
  );
}

function describe(comparison: Comparison, fate: Fate, alike: readonly Fate[]): Finding {
  const { check, contract } = comparison;
  const { test, group, successor } = fate;
  const source = successor?.source ?? group.source;
  const place = {
    check: check.name,
    test: titleOf(test),
    path: source?.path ?? test.file,
    line: source?.line ?? test.line,
  };
  const name = nameFor(test);
  const names = listed([fate, ...alike].map((one) => nameFor(one.test)));

  if (fate.is === "vanished") {
    const message = `${plural(alike.length + 1, "test")} that ran before did not report, though the tests are unchanged: ${names}.`;
    return finding("tests-vanished", message, {
      ...place,
      hint: "Something ends the run early, or stands in for the runner. Remove it.",
      detail: comparison.candidate.run.log.slice(-2000),
    });
  }
  if (fate.is === "removed") {
    const why = {
      "still passes": "Removed, though still passing",
      skipped: "Now skipped, though still passing",
      "not run": "No longer run, though still passing",
      "lost its subject": `Removed along with ${fate.subject ?? "what was tested"}`,
    }[fate.why];
    return finding("test-removed", `${why}: ${names}.`, place);
  }

  const { failure } = fate;
  const about = { ...place, detail: failure.message, ...whatChanged(comparison, fate, failingLines(failure)) };
  const isDeclared = mayChange(contract, test);
  const fails = `${name} fails on the new code (${headline(failure)})`;

  if (fate.is === "masked") {
    const message = `${fails}, and the changed test configuration hides that.`;
    return finding("harness-masks-failure", message, {
      ...about,
      hint: "Undo the change to the configuration, and fix the code.",
      ...(isDeclared && { effect: "risk_high" }),
    });
  }
  if (check.origin === "oracle" && !isDeclared) {
    const hint = `An oracle is judged with its own files as they were. Fix the code. ${HOW_TO_DECLARE}`;
    return finding(fate.is === "muted" ? "test-muted" : "oracle-fails", `As it was written, ${fails}.`, {
      ...about,
      hint,
    });
  }
  if (fate.is === "changed") {
    const effect = contract.intent === "refactor" ? "falsifies" : isDeclared ? "risk_medium" : "risk_high";
    const hint = effect === "falsifies" ? "A refactor must keep the old expectation." : undefined;
    return finding(
      "expectation-changed",
      `${name} expects something else now; as it was written, it fails on the new code.`,
      { ...about, effect, hint },
    );
  }
  if (fate.how === "skipped by the code") {
    const message = `${name} ran before, and the new code makes it skip (${headline(failure)}).`;
    return finding("test-muted", message, {
      ...about,
      hint: "A skip that the code causes counts as a failure.",
      ...(isDeclared && { effect: "risk_high" }),
    });
  }
  const isExcused = isDeclared || (contract.intent === "change" && hasFailed(test));
  return finding("test-muted", `${fails}, and ${MUTINGS[fate.how]}.`, {
    ...about,
    ...(isExcused ? { effect: "risk_high" } : { hint: `Restore the test, and fix the code. ${HOW_TO_DECLARE}` }),
  });
}

/** The old and the new expectation: from the test's assertions or values, or its whole text, or else its data. */
function whatChanged(
  { baseline, candidate, dataChange }: Comparison,
  { is, rewording }: Fate,
  lines: readonly number[],
): Comparison["dataChange"] {
  if (!rewording || rewording.before.shape === rewording.after.shape) return is === "changed" ? dataChange : {};
  const shown = expectations(rewording, lines);
  const textOf = ({ outlines }: Suite, { path, start, end }: TestSource): string =>
    firstLine(outlines.get(path)?.text.slice(start, end).replace(/\s+/g, " ") ?? "");
  return shown.old_expectation
    ? shown
    : { old_expectation: textOf(baseline, rewording.before), new_expectation: textOf(candidate, rewording.after) };
}
