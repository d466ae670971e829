// What the ledger holds of a challenge: tests that a second agent wrote from the goal, with no sight of the change.
import { z } from "zod";
import { Finding } from "../verdict/finding.js";

/** Who writes the tests, and the most that its call may take. */
export const Challenger = z.strictObject({ agent: z.string(), seconds: z.number(), cost_usd: z.number() });
export type Challenger = z.infer<typeof Challenger>;

/** A test, or with no `name` a whole file, that counts for nothing. */
export const Dropped = z.strictObject({ path: z.string(), name: z.string().nullable(), reason: z.string() });
export type Dropped = z.infer<typeof Dropped>;

const id = { path: z.string(), name: z.string() };
export type TestId = Record<keyof typeof id, string>;

/** One written test, with all of its rows. A `goal` test fails on the base, and a `keep` test passes there. */
export const ChallengeTest = z.strictObject({
  ...id,
  kind: z.enum(["goal", "keep"]),
  line: z.int().nullable(),
  source: z.string(),
  /** The check whose runner runs it. */
  check: z.string(),
  /** False where it needs a name that the goal asks for, and the base lacks. */
  loads: z.boolean(),
});
export type ChallengeTest = z.infer<typeof ChallengeTest>;

/** What the base made of the challenger's files. With no test, `problem` says why. */
export const SortedChallenge = z.strictObject({
  tests: z.array(ChallengeTest),
  dropped: z.array(Dropped),
  problem: z.string().nullable(),
  /** Of the slowest run. */
  run_seconds: z.number(),
});
export type SortedChallenge = z.infer<typeof SortedChallenge>;

/** How one tree fared. A test that gave no result which counts is not among `results`, and `not_checked` says why. */
export const ChallengeOutcome = z.strictObject({
  results: z.array(z.strictObject({ ...id, passed: z.boolean(), detail: z.string().optional() })),
  findings: z.array(Finding),
  not_checked: z.array(z.string()),
});
export type ChallengeOutcome = z.infer<typeof ChallengeOutcome>;

export function isSameTest(a: TestId, b: TestId): boolean {
  return a.path === b.path && a.name === b.name;
}

export function notChallenged(why: string): ChallengeOutcome {
  return { results: [], findings: [], not_checked: [`The challenger's tests: ${why}.`] };
}

export function failuresIn(outcome: ChallengeOutcome | undefined): ChallengeOutcome["results"] {
  return outcome?.results.filter(({ passed }) => !passed) ?? [];
}
