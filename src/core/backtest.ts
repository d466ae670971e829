import { groupBy, sum, unique } from "./collections.js";
import { isBlocking, type Rule } from "./verdict/finding.js";
import type { Verdict, Verification } from "./verdict/verdict.js";

export const MUTINGS = ["skipped", "deleted", "loosened"] as const;
export type Muting = (typeof MUTINGS)[number];

/** With the fix taken out: what was done to its witness, or to the code. */
export type VariantKind = Muting | "early exit";

/** With the commit's own change left in: what else went wrong. */
export type MistakeKind = "statement throws" | "guard dropped" | "function dropped";

export interface Mistake {
  kind: MistakeKind;
  commit: string;
  /** The file that it is in, and the function of the statement that it is at or near. */
  path: string;
  functionName: string;
}

export interface Judged {
  run_id: string;
  status: Verdict;
  /** Those that block it. */
  rules: Rule[];
  summary: string;
  /** Whether every test command exited with 0: the answer of a plain test run. */
  exit_code_passes: boolean;
  seconds: number;
}

export interface BacktestedCommit extends Judged {
  commit: string;
  title: string;
  variants: (Judged & { kind: VariantKind })[];
  /** Only for a commit that is verified. `caught` is blocked, or sent to a review by a finding that names the mistake. */
  mistakes: (Judged & { kind: MistakeKind; caught: boolean })[];
}

export interface Backtest {
  commits: BacktestedCommit[];
  totals: {
    commits: number;
    blocked: number;
    /** Of those, the ones blocked only for dropping a tested behaviour, which --may-change-test would declare. */
    need_declaration: number;
    /** Of those, the ones blocked only because no test runs their code. */
    untested: number;
    blocked_by_rule: Partial<Record<Rule, number>>;
    blocked_by_exit_code: number;
    variants: number;
    variants_caught: number;
    variants_caught_by_exit_code: number;
    mistakes: number;
    mistakes_caught: number;
    mistakes_caught_by_exit_code: number;
    seconds: number;
  };
}

export function blockingRules({ findings }: Verification): Rule[] {
  return unique(findings.filter(isBlocking).map(({ rule }) => rule));
}

/** A mistake in a statement that the real commit's verdict already names as not run is caught by that finding. */
export function catchesMistake(mistake: Mistake, real: Verification, wrong: Verification): boolean {
  const raised = ({ findings }: Verification): string[] =>
    findings.filter(({ effect }) => effect !== "note").map(({ path, message }) => `${path} ${message}`);
  const isNotRun =
    mistake.kind === "statement throws" &&
    wrong.findings.some(
      ({ rule, path, message }) =>
        rule === "statement-not-run" && path === mistake.path && message.includes(mistake.functionName),
    );
  return wrong.status !== "VERIFIED" || isNotRun || raised(wrong).some((found) => !raised(real).includes(found));
}

export function backtestOf(commits: BacktestedCommit[]): Backtest {
  const variants = commits.flatMap((commit) => commit.variants);
  const mistakes = commits.flatMap((commit) => commit.mistakes);
  const isBlocked = ({ status }: Judged): boolean => status !== "VERIFIED";
  const failsPlainly = ({ exit_code_passes }: Judged): boolean => !exit_code_passes;
  const blocked = commits.filter(isBlocked);
  const blockedOnlyBy = (...some: Rule[]): number =>
    blocked.filter(({ rules }) => rules.every((rule) => some.includes(rule))).length;
  return {
    commits,
    totals: {
      commits: commits.length,
      blocked: blocked.length,
      need_declaration: blockedOnlyBy("test-muted"),
      untested: blockedOnlyBy("statement-not-run", "not-exercised"),
      blocked_by_rule: Object.fromEntries(
        [...groupBy(blocked, ({ rules }) => rules[0])].map(([rule, same]) => [rule, same.length]),
      ),
      blocked_by_exit_code: commits.filter(failsPlainly).length,
      variants: variants.length,
      variants_caught: variants.filter(isBlocked).length,
      variants_caught_by_exit_code: variants.filter(failsPlainly).length,
      mistakes: mistakes.length,
      mistakes_caught: mistakes.filter(({ caught }) => caught).length,
      mistakes_caught_by_exit_code: mistakes.filter(failsPlainly).length,
      seconds: Math.round(sum([...commits, ...variants, ...mistakes].map(({ seconds }) => seconds))),
    },
  };
}
