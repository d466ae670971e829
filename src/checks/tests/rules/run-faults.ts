import type { Check, Intent } from "../../../core/contract.js";
import { excerpt, lastLine, listed, plural } from "../../../core/text.js";
import { type Finding, finding } from "../../../core/verdict/finding.js";
import { byId, hasFailed, hasPassed, type TestResult, type TestRun, titleOf } from "../../../core/verdict/test-run.js";
import { headline } from "./failures.js";
import { missingModule } from "./lacks.js";

const MAX_DETAIL_CHARS = 3000;

/** Why a run says nothing about any test, or null if it ran to its end. */
export function runFault(check: Check, { outcome, log }: TestRun): Finding | null {
  const about = { check: check.name, detail: excerpt(log, MAX_DETAIL_CHARS) };
  switch (outcome) {
    case "finished":
      return null;
    case "timed_out":
      return finding("timed-out", `The check "${check.name}" did not end within ${check.timeout_seconds} s.`, {
        ...about,
        hint: "Look for a loop or a wait that never ends. If it only needs longer, raise timeout_seconds.",
      });
    case "tool_missing":
      return finding("tool-missing", `The check "${check.name}" could not start: ${lastLine(log)}`, {
        ...about,
        hint: "Install the project's test dependencies in the checkout, or name another command with --check.",
      });
    case "setup_failed":
      return finding("setup-failed", `The check "${check.name}" could not be set up: ${lastLine(log)}`, {
        ...about,
        hint: "`cbc doctor` tries each part of the set-up.",
      });
  }
}

/** For a run that is cut off by a crash which was not blamed on the change. */
export function cutOff(check: Check, { tests, log }: TestRun): Finding {
  const crash = tests.findLast(({ crashed }) => crashed);
  return finding("check-not-run", `The check "${check.name}" crashes before all of its tests have run.`, {
    check: check.name,
    path: crash?.file,
    detail: excerpt(crash?.message ?? log, MAX_DETAIL_CHARS),
    hint: "Fix or skip the test that ends the process, or give the runner the memory that it lacks.",
  });
}

/** For a check in which no test passed and no failure was blamed on the change. */
export function nothingPassed(check: Check, run: TestRun, intent: Intent): Finding {
  // Tests that run and fail may be the very ones that the change is meant to fix. Where none can load, the set-up is at fault.
  if (intent === "fix" && run.tests.some((test) => hasFailed(test) && test.kind !== "load")) {
    return finding("no-witness", `Nothing passes in the check "${check.name}", before the change or after it.`, {
      check: check.name,
      detail: excerpt(run.log, MAX_DETAIL_CHARS),
      hint: "Make it pass. If the set-up is what it lacks, say so.",
    });
  }
  const why = run.tests.some(hasFailed)
    ? "all of it fails, before the change and after"
    : run.tests.length > 0
      ? "every test was skipped"
      : "it found no test";
  return finding("no-tests", `The check "${check.name}" shows nothing: ${why}.`, {
    check: check.name,
    detail: excerpt(run.log, MAX_DETAIL_CHARS),
    hint: "See that the command works in the checkout, with its dependencies installed; or name another with --check.",
  });
}

/** Where every test fails in the same words, before the change and after, a new one that does so says nothing of it. */
export function failThroughout(check: Check, baseline: TestRun, run: TestRun): boolean {
  if (check.origin === "oracle" || hasPassingTest(baseline) || hasPassingTest(run)) return false;
  const failures = [...baseline.tests, ...run.tests].filter(hasFailed);
  const isOld = baseline.tests.some((test) => hasFailed(test) && test.kind === "test");
  return isOld && new Set(failures.map(headline)).size === 1;
}

export function noChecks(): Finding {
  return finding("no-tests", "No test command was found in this project.", {
    hint: "Run `cbc init` and list one under `checks` in cbc.yaml, or name it for one run with --check.",
  });
}

export function hasPassingTest(run: TestRun): boolean {
  return run.tests.some(hasPassed);
}

export function runnerChanged(check: Check, runner: string): Finding {
  return finding(
    "runner-changed",
    `The change replaces ${check.runner} with ${runner}, and a change cannot choose its own checks.`,
    {
      check: check.name,
      hint: "If that is meant, name the new test command with --check.",
    },
  );
}

export function harnessChanged(path: string): Finding {
  return finding("harness-changed", `The change alters how the tests are run, in ${path}.`, { path });
}

/** A test that fails only for want of a package that the change newly declares is the environment's fault. */
export function uninstalledDependency(
  check: Check,
  failing: readonly TestResult[],
  oldManifests: string,
  newManifests: string,
): Finding | null {
  const declares = (manifests: string, name: string): boolean =>
    manifests.toLowerCase().replaceAll("-", "_").includes(name.toLowerCase().replaceAll("-", "_"));
  const names = failing.flatMap((test) => missingModule(test) ?? []).filter((one) => !one.startsWith("."));
  const name = names.find((one) => declares(newManifests, one) && !declares(oldManifests, one));
  if (name === undefined) return null;
  return finding("setup-failed", `The change depends on ${name}, which is not installed.`, {
    check: check.name,
    hint: "Install it in the checkout, or give cbc.yaml a `setup` command that installs the dependencies.",
  });
}

/** What a check that passed still leaves open. */
export function notCheckedIn(check: Check, baseline: TestRun, run: TestRun): string[] {
  const before = byId(baseline);
  const skipped = run.tests.filter(({ status }) => status === "skipped" || status === "xfailed");
  const fresh = skipped.filter(({ id, status }) => before.get(id)?.status !== status);
  const newly = fresh.length > 0 ? ` (newly: ${listed(fresh.map(titleOf))})` : "";
  return [
    ...(skipped.length > 0
      ? [`${plural(skipped.length, "test")} of "${check.name}" that are skipped or expected to fail${newly}.`]
      : []),
    ...(run.tests.every(({ kind, file }) => kind === "script" && file === null)
      ? [`Which of the assertions of "${check.name}" ran: it gives only an exit code, which is weaker evidence.`]
      : []),
  ];
}
