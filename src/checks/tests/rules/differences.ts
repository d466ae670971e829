// Why a check gives other results in a workspace than in the user's checkout.
import { groupBy } from "../../../core/collections.js";
import type { Check } from "../../../core/contract.js";
import type { Difference } from "../../../core/ports/judge.js";
import { lastLine, plural } from "../../../core/text.js";
import { hasFailed, hasPassed, type TestResult, type TestRun } from "../../../core/verdict/test-run.js";
import { headline, nameFor } from "./failures.js";
import { outcomesIn } from "./suite.js";

const GENERAL_REMEDY =
  "A check has few of your variables and, under isolation, no network and no home folder. See `pass_env`, `network` and `expose`.";

/** One for each cause. Without a `plain` run, only what the workspace is known to lack. */
export function differencesIn(check: Check, inWorkspace: TestRun, plain: TestRun | null): Difference[] {
  const about = (tests: readonly TestResult[], what: string, remedy: string): Difference[] => {
    const [first] = tests;
    const others = tests.length > 1 ? ` and ${plural(tests.length - 1, "other")}` : "";
    return first ? [{ check: check.name, message: `${nameFor(first)}${others}: ${what}`, remedy }] : [];
  };
  if (inWorkspace.outcome !== "finished" && plain?.outcome === "finished") {
    const message = `it runs in your checkout, and not in a workspace: ${lastLine(inWorkspace.log)}`;
    return [{ check: check.name, message, remedy: GENERAL_REMEDY }];
  }
  const [ours, theirs] = [outcomesIn(inWorkspace), outcomesIn(plain ?? inWorkspace)];
  // A file that does not load has no namesake in a run where it does.
  const isBetterPlainly = (test: TestResult): boolean =>
    plain?.outcome === "finished" &&
    (theirs(test).is === "passed" || (test.kind !== "test" && theirs(test).is === "absent"));

  const failing = inWorkspace.tests.filter(
    (test) => hasFailed(test) && (test.lack?.isCertain || isBetterPlainly(test)),
  );
  const explained = [...groupBy(failing, (test) => test.lack?.what).values()].flatMap((tests) => {
    const [{ lack } = { lack: undefined }] = tests;
    return lack && lack.kind !== "unknown"
      ? about(tests, `cannot run without ${lack.what}`, lack.remedy)
      : about(tests, `fails only in a workspace: ${tests[0] && headline(tests[0])}`, GENERAL_REMEDY);
  });
  const skipped = inWorkspace.tests.filter((test) => test.status === "skipped" && theirs(test).is === "passed");
  const onlyPlainly = (plain?.tests ?? []).filter(
    (test) =>
      hasFailed(test) &&
      (ours(test).is === "passed" || (ours(test).is === "absent" && inWorkspace.tests.every(hasPassed))),
  );
  return [
    ...explained,
    ...about(skipped, "is skipped only in a workspace", GENERAL_REMEDY),
    ...about(
      onlyPlainly,
      `fails only in your checkout: ${onlyPlainly[0] && headline(onlyPlainly[0])}`,
      "Look for an ignored file that is stale or missing, or a variable of your shell. Verdicts do not depend on those.",
    ),
  ];
}
