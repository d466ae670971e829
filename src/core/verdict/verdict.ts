import { z } from "zod";
import { sum, unique } from "../collections.js";
import { plural } from "../text.js";
import { Finding, finding, isBlocking, mostSevereFirst } from "./finding.js";

export const Verdict = z.enum(["VERIFIED", "FALSIFIED", "TIMED_OUT", "UNPROVEN"]);
export type Verdict = z.infer<typeof Verdict>;

export const CheckSummary = z.strictObject({
  name: z.string(),
  /**
   * A check whose only failures are old ones has passed. One that warned found only what raises the risk.
   * A skipped check was not needed; one that was not run was.
   */
  status: z.enum(["passed", "warned", "failed", "timed_out", "not_run", "skipped"]),
  duration_seconds: z.number(),
  /** Null where the check gives no result per test. */
  tests: z.strictObject({ passed: z.int(), failed: z.int(), skipped: z.int() }).nullable(),
});
export type CheckSummary = z.infer<typeof CheckSummary>;

/** A test that fails on the old code and passes on the new. It is weak if it failed only because an API was missing. */
export const Witness = z.strictObject({
  check: z.string(),
  test: z.string(),
  path: z.string().nullable(),
  line: z.int().nullable(),
  weak: z.boolean(),
});
export type Witness = z.infer<typeof Witness>;

/** The lines of a file's changed statements that were watched while the tests ran. Of any other line, nothing is known. */
export const WatchedLines = z.strictObject({ path: z.string(), ran: z.array(z.int()), not_run: z.array(z.int()) });
export type WatchedLines = z.infer<typeof WatchedLines>;

export const Verification = z.strictObject({
  status: Verdict,
  summary: z.string(),
  checks: z.array(CheckSummary),
  findings: z.array(Finding),
  witnesses: z.array(Witness),
  counterexample: z.string().nullable(),
  not_checked: z.array(z.string()),
  watched_lines: z.array(WatchedLines).optional(),
});
export type Verification = z.infer<typeof Verification>;

/** What checks found out about one tree. Parts from several checks are merged, then judged by `decideVerdict`. */
export type Evidence = Partial<WholeEvidence>;
type WholeEvidence = Omit<Verification, "status" | "summary">;

export function isBlocked({ findings = [] }: Evidence): boolean {
  return findings.some(isBlocking);
}

export function mergeEvidence(parts: readonly Evidence[]): WholeEvidence {
  const watched_lines = parts.flatMap((part) => part.watched_lines ?? []);
  return {
    checks: parts.flatMap((part) => part.checks ?? []),
    findings: parts.flatMap((part) => part.findings ?? []),
    witnesses: parts.flatMap((part) => part.witnesses ?? []),
    counterexample: parts.find((part) => part.counterexample)?.counterexample ?? null,
    not_checked: unique(parts.flatMap((part) => part.not_checked ?? [])),
    ...(watched_lines.length > 0 && { watched_lines }),
  };
}

export function decideVerdict(evidence: Evidence, requiredChecks: readonly string[]): Verification {
  const whole = mergeEvidence([evidence]);
  const gaps = whole.findings.some(isBlocking) ? [] : missingCheckFindings(whole.checks, requiredChecks);
  const findings = mostSevereFirst([...whole.findings, ...gaps]);
  const [worst, ...others] = findings.filter(isBlocking);
  if (!worst) return { status: "VERIFIED", summary: passSummary(whole), ...whole, findings };

  const status = worst.effect === "falsifies" ? "FALSIFIED" : worst.effect === "times_out" ? "TIMED_OUT" : "UNPROVEN";
  const more = others.length > 0 ? ` (and ${plural(others.length, "more finding")})` : "";
  return { status, summary: worst.message + more, ...whole, findings };
}

/** The absence of findings is no pass: something must have passed, and nothing that was needed may be missing. */
function missingCheckFindings(checks: readonly CheckSummary[], requiredChecks: readonly string[]): Finding[] {
  const absent = requiredChecks.filter(
    (name) => !checks.some((check) => check.name === name && check.status !== "skipped"),
  );
  const unfinished = checks
    .filter(({ status }) => !["passed", "warned", "skipped"].includes(status))
    .map(({ name }) => name);
  const gaps = [...absent, ...unfinished].map((name) =>
    finding("check-not-run", `The required check "${name}" gave no pass on this tree.`, {
      check: name,
      hint: "Declare a check of that name in cbc.yaml or the task, or stop requiring it.",
    }),
  );
  if (gaps.length > 0 || checks.some((check) => check.status === "passed")) return gaps;
  return [
    finding("no-tests", "No check ran on this tree.", {
      hint: "Name the project's test command with --check, or under `checks` in cbc.yaml.",
    }),
  ];
}

function passSummary({ checks, witnesses }: WholeEvidence): string {
  const passed = checks.filter((check) => check.status === "passed");
  const tests = sum(passed.map((check) => check.tests?.passed ?? 0));
  const ran = `${plural(passed.length, "check")} passed on this tree${tests > 0 ? ` (${plural(tests, "test")})` : ""}`;
  return witnesses.length > 0 ? `${ran}; ${witnesses.length} went from red to green.` : `${ran}.`;
}

/** Whether another attempt by the author could fix what blocks this verdict. */
export function authorCanFix({ status, findings }: Verification): boolean {
  if (status === "VERIFIED") return false;
  return status !== "UNPROVEN" || !findings.some(({ effect }) => effect === "unproven_operator");
}
