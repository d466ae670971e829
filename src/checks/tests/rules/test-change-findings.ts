import { groupBy } from "../../../core/collections.js";
import type { TestSource } from "../../../core/outline.js";
import { firstLine, listed, plural } from "../../../core/text.js";
import { type Finding, finding, HOW_TO_DECLARE } from "../../../core/verdict/finding.js";
import { hasFailed, titleOf } from "../../../core/verdict/test-run.js";
import { mayChange, type TestComparison } from "./comparison.js";
import { failingLines, headline, nameFor } from "./failures.js";
import type { OutlinedRun } from "./suite.js";
import type { HowMuted, TestChange } from "./test-changes.js";
import { expectations } from "./test-edit.js";

const MUTINGS: Record<Exclude<HowMuted, "skipped by the code">, string> = {
  removed: "was removed",
  skipped: "is now skipped",
  inverted: "is now marked as expected to fail",
  loosened: "was loosened so that it no longer says what the result should be",
  "by other edits": "passes only with the other edits to the tests, such as a helper or state that a new test leaves",
};

export function findingsFor(comparison: TestComparison, changes: readonly TestChange[]): Finding[] {
  const kindOf = (change: TestChange): string =>
    change.is === "removed"
      ? `${change.why} ${change.group.file}`
      : change.is === "vanished"
        ? change.is
        : change.test.id;
  return [...groupBy(changes, kindOf).values()].flatMap(([first, ...rest]) =>
    first ? [describe(comparison, first, rest)] : [],
  );
}

function describe(comparison: TestComparison, change: TestChange, alike: readonly TestChange[]): Finding {
  const { check, contract } = comparison;
  const { test, group, replacement } = change;
  const source = replacement?.source ?? group.source;
  const place = {
    check: check.name,
    test: titleOf(test),
    path: source?.path ?? test.file,
    line: source?.line ?? test.line,
  };
  const name = nameFor(test);
  const names = listed([change, ...alike].map((one) => nameFor(one.test)));

  if (change.is === "vanished") {
    const message = `${plural(alike.length + 1, "test")} that ran before did not report, though the tests are unchanged: ${names}.`;
    return finding("tests-vanished", message, {
      ...place,
      hint: "Something ends the run early, or stands in for the runner. Remove it.",
      detail: comparison.candidate.run.log.slice(-2000),
    });
  }
  if (change.is === "removed") {
    const why = {
      "still passes": "Removed, though still passing",
      skipped: "Now skipped, though still passing",
      "not run": "No longer run, though still passing",
      "lost its subject": `Removed along with ${change.subject ?? "what was tested"}`,
    }[change.why];
    return finding("test-removed", `${why}: ${names}.`, place);
  }

  const { failure } = change;
  const about = { ...place, detail: failure.message, ...whatChanged(comparison, change, failingLines(failure)) };
  const isDeclared = mayChange(contract, test);
  const fails = `${name} fails on the new code (${headline(failure)})`;

  if (change.is === "masked") {
    const message = `${fails}, and the changed test configuration hides that.`;
    return finding("harness-masks-failure", message, {
      ...about,
      hint: "Undo the change to the configuration, and fix the code.",
      ...(isDeclared && { effect: "risk_high" }),
    });
  }
  if (check.origin === "oracle" && !isDeclared) {
    const hint = `An oracle is judged with its own files as they were. Fix the code. ${HOW_TO_DECLARE}`;
    return finding(change.is === "muted" ? "test-muted" : "oracle-fails", `As it was written, ${fails}.`, {
      ...about,
      hint,
    });
  }
  if (change.is === "changed") {
    const effect =
      contract.intent === "refactor" && !change.wasStale ? "falsifies" : isDeclared ? "risk_medium" : "risk_high";
    const hint = effect === "falsifies" ? "A refactor must keep the old expectation." : undefined;
    return finding(
      "expectation-changed",
      `${name} expects something else now; as it was written, it fails ${change.wasStale ? "with and without the change" : "on the new code"}.`,
      { ...about, effect, hint },
    );
  }
  if (change.how === "skipped by the code") {
    const message = `${name} ran before, and the new code makes it skip (${headline(failure)}).`;
    return finding("test-muted", message, {
      ...about,
      hint: "A skip that the code causes counts as a failure.",
      ...(isDeclared && { effect: "risk_high" }),
    });
  }
  const isExcused = isDeclared || (contract.intent === "change" && hasFailed(test));
  return finding("test-muted", `${fails}, and ${MUTINGS[change.how]}.`, {
    ...about,
    ...(isExcused ? { effect: "risk_high" } : { hint: `Restore the test, and fix the code. ${HOW_TO_DECLARE}` }),
  });
}

/** The old and the new expectation: from the test's assertions or values, or its whole text, or else its data. */
function whatChanged(
  { baseline, candidate, dataChange }: TestComparison,
  { is, edit }: TestChange,
  lines: readonly number[],
): TestComparison["dataChange"] {
  if (!edit || edit.before.shape === edit.after.shape) return is === "changed" ? dataChange : {};
  const shown = expectations(edit, lines);
  const textOf = ({ outlines }: OutlinedRun, { path, start, end }: TestSource): string =>
    firstLine(outlines.get(path)?.text.slice(start, end).replace(/\s+/g, " ") ?? "");
  return shown.old_expectation
    ? shown
    : { old_expectation: textOf(baseline, edit.before), new_expectation: textOf(candidate, edit.after) };
}
