import type { Check } from "../contract.js";
import { type Finding, finding } from "../finding.js";
import { hasFailed, hasPassed, type TestRun } from "../test-run.js";
import { excerpt, firstLine } from "../text.js";

const MAX_DETAIL_CHARS = 3000;

/** Why a run says nothing about any test, or null if it ran to its end. */
export function runFault(check: Check, { outcome, log }: TestRun): Finding | null {
  const about = { check: check.name, detail: excerpt(log, MAX_DETAIL_CHARS) };
  const lastLine = firstLine(log.trim().split("\n").at(-1) ?? "");
  switch (outcome) {
    case "finished":
      return null;
    case "timed_out":
      return finding("timed-out", `The check "${check.name}" did not end within ${check.timeout_seconds} s.`, {
        ...about,
        hint: "Look for a loop or a wait that never ends. If it only needs longer, raise timeout_seconds.",
      });
    case "tool_missing":
      return finding("tool-missing", `The check "${check.name}" could not start: ${lastLine}`, {
        ...about,
        hint: "Install the project's test dependencies in the checkout, or name another command with --check.",
      });
    case "setup_failed":
      return finding("setup-failed", `The check "${check.name}" could not be set up: ${lastLine}`, {
        ...about,
        hint: "`cbc doctor` tries each part of the set-up.",
      });
  }
}

/** For a check in which no test passed and none was charged. */
export function nothingPassed(check: Check, run: TestRun): Finding {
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

export function noChecks(): Finding {
  return finding("no-tests", "No test command was found in this project.", {
    hint: "Name one with --check, or run `cbc init` and list it under `checks` in cbc.yaml.",
  });
}

export function showsAnything(run: TestRun): boolean {
  return run.tests.some(hasPassed);
}
