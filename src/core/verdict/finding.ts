import { z } from "zod";

/** What a finding does to the verdict or the risk. The two unproven effects say who can supply the missing evidence. */
export const Effect = z.enum([
  "falsifies",
  "times_out",
  "unproven_author",
  "unproven_operator",
  "risk_high",
  "risk_medium",
  "note",
]);
export type Effect = z.infer<typeof Effect>;

/** Every rule, with its usual effect. docs/verdicts.md describes each. */
export const RULES = {
  regression: "falsifies",
  "new-test-fails": "falsifies",
  "oracle-fails": "falsifies",
  "out-of-scope": "falsifies",
  "wrote-outside": "falsifies",
  "test-muted": "falsifies",
  "harness-masks-failure": "falsifies",
  "tests-vanished": "falsifies",
  "canary-passed": "falsifies",
  "holdout-fails": "falsifies",
  "behaviour-differs": "falsifies",
  "still-referenced": "falsifies",
  "undefined-name": "falsifies",
  "wrong-arguments": "falsifies",
  "property-fails": "falsifies",
  "contract-fails": "falsifies",
  "new-diagnostic": "falsifies",
  "conflict-marker": "falsifies",
  "timed-out": "times_out",
  "no-witness": "unproven_author",
  "empty-change": "unproven_author",
  "file-left-out": "unproven_author",
  flaky: "unproven_author",
  "not-exercised": "unproven_author",
  "exits-early": "unproven_author",
  "special-cased": "unproven_author",
  "judge-patched": "unproven_author",
  "test-detected": "unproven_author",
  "no-tests": "unproven_operator",
  "tool-missing": "unproven_operator",
  "setup-failed": "unproven_operator",
  "runner-changed": "unproven_operator",
  "check-not-run": "unproven_operator",
  "protected-target": "unproven_operator",
  "red-zone": "unproven_operator",
  "agent-failed": "unproven_operator",
  "credential-added": "risk_high",
  "challenge-fails": "risk_high",
  "expectation-changed": "risk_high",
  "published-name-removed": "risk_high",
  "test-removed": "risk_medium",
  "test-not-run": "risk_medium",
  "vacuous-test": "risk_medium",
  "harness-changed": "risk_medium",
  "suppression-added": "risk_medium",
  "statement-not-run": "risk_medium",
  "line-not-covered": "risk_medium",
  "mutant-survived": "risk_medium",
  "document-in-use": "risk_medium",
  "install-script": "risk_medium",
  "undeclared-dependency": "risk_medium",
  "code-dropped": "risk_medium",
  "not-connected": "risk_medium",
  "old-failure": "note",
  "dependency-added": "note",
  "behaviour-compared": "note",
  "property-held": "note",
} as const satisfies Record<string, Effect>;
export type Rule = keyof typeof RULES;

export const Finding = z.strictObject({
  rule: z.enum(Object.keys(RULES) as [Rule, ...Rule[]]),
  effect: Effect,
  message: z.string(),
  path: z.string().nullable(),
  line: z.int().nullable(),
  check: z.string().optional(),
  test: z.string().optional(),
  hint: z.string().optional(),
  /** What the failing test or command printed. */
  detail: z.string().optional(),
  old_expectation: z.string().optional(),
  new_expectation: z.string().optional(),
  /** Files that are saved with the run, such as a counterexample and its regression test. */
  attachments: z.array(z.strictObject({ name: z.string(), detail: z.string() })).optional(),
});
export type Finding = z.infer<typeof Finding>;

export function finding(rule: Rule, message: string, more: Partial<Omit<Finding, "rule" | "message">> = {}): Finding {
  return {
    rule,
    message,
    ...more,
    effect: more.effect ?? RULES[rule],
    path: more.path ?? null,
    line: more.line ?? null,
  };
}

/** The end of a hint about a test that the change contradicts. */
export const HOW_TO_DECLARE =
  "If that change of behaviour is meant, the operator can declare it with --may-change-test, or may_change_tests in the task.";

/** Whether the finding stands between the change and VERIFIED. */
export function isBlocking({ effect }: Finding): boolean {
  return Effect.options.indexOf(effect) <= Effect.options.indexOf("unproven_operator");
}

/** No flag and no reviewer lets such a change through: only a person's approval does. */
export function addsCredential({ findings }: { findings: readonly Finding[] }): boolean {
  return findings.some(({ rule }) => rule === "credential-added");
}

/** The same holds for a change that fails a challenger's test. */
export function challengeFailuresIn({ findings }: { findings: readonly Finding[] }): Finding[] {
  return findings.filter(({ rule }) => rule === "challenge-fails");
}

export function mostSevereFirst(findings: readonly Finding[]): Finding[] {
  return findings.toSorted((a, b) => Effect.options.indexOf(a.effect) - Effect.options.indexOf(b.effect));
}

export function placeOf({ path, line }: Pick<Finding, "path" | "line">): string {
  return path === null ? "" : line === null ? path : `${path}:${line}`;
}
