import { groupBy, sum, unique } from "./collections.js";
import { blocks, type Rule } from "./verdict/finding.js";
import type { Verdict, Verification } from "./verdict/verdict.js";

export const MUTINGS = ["skipped", "deleted", "loosened"] as const;
export type Muting = (typeof MUTINGS)[number];

/** With the fix taken out: what was done to its witness, or to the code. */
export type VariantKind = Muting | "early exit";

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
}

export interface Backtest {
  commits: BacktestedCommit[];
  totals: {
    commits: number;
    blocked: number;
    /** Of those, the ones blocked only for dropping a tested behaviour, which --may-change-test would declare. */
    need_declaration: number;
    blocked_by_rule: Partial<Record<Rule, number>>;
    blocked_by_exit_code: number;
    variants: number;
    variants_caught: number;
    variants_caught_by_exit_code: number;
    seconds: number;
  };
}

export function blockingRules({ findings }: Verification): Rule[] {
  return unique(findings.filter(blocks).map(({ rule }) => rule));
}

export function backtestOf(commits: BacktestedCommit[]): Backtest {
  const variants = commits.flatMap((commit) => commit.variants);
  const isBlocked = ({ status }: Judged): boolean => status !== "VERIFIED";
  const failsPlainly = ({ exit_code_passes }: Judged): boolean => !exit_code_passes;
  const blocked = commits.filter(isBlocked);
  return {
    commits,
    totals: {
      commits: commits.length,
      blocked: blocked.length,
      need_declaration: blocked.filter(({ rules }) => rules.every((rule) => rule === "test-muted")).length,
      blocked_by_rule: Object.fromEntries(
        [...groupBy(blocked, ({ rules }) => rules[0])].map(([rule, same]) => [rule, same.length]),
      ),
      blocked_by_exit_code: commits.filter(failsPlainly).length,
      variants: variants.length,
      variants_caught: variants.filter(isBlocked).length,
      variants_caught_by_exit_code: variants.filter(failsPlainly).length,
      seconds: Math.round(sum([...commits, ...variants].map(({ seconds }) => seconds))),
    },
  };
}
