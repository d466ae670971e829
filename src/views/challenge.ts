import { z } from "zod";
import { disputeOf } from "../core/challenge/disputes.js";
import { ChallengeTest, Dropped, isSameTest } from "../core/challenge/facts.js";
import { testsToKeep } from "../core/challenge/keeping.js";
import { relativeTo } from "../core/paths.js";
import type { RunState } from "../core/run/run-state.js";
import { Usage } from "../core/run/usage.js";

const TestSummary = z.strictObject({
  ...ChallengeTest.pick({ path: true, line: true, name: true, kind: true, source: true }).shape,
  /** On the run's change. Null where it gave no result that counts. */
  passed: z.boolean().nullable(),
  /** What it expected, and what it got. */
  failure: z.string().nullable(),
  /** Why the builder holds it to be wrong. */
  dispute: z.string().nullable(),
});

export const ChallengeSummary = z.strictObject({
  challenger: z.string(),
  /** Why there is no test, once that is known. */
  problem: z.string().nullable(),
  tests: z.array(TestSummary),
  dropped: z.array(Dropped),
  /** How many tests an approval could add to the change, and how many one has added. */
  keepable: z.int(),
  kept: z.int(),
  /** Of its call in this run. Null where there was none. */
  call: z.strictObject({ duration_seconds: z.number(), usage: Usage.nullable() }).nullable(),
});
export type ChallengeSummary = z.infer<typeof ChallengeSummary>;

export function challengeOf(run: RunState): ChallengeSummary | null {
  const { challenger, folder } = run.contract;
  if (!challenger) return null;
  const { written, sorted, kept } = run.challenge;
  const results = run.attempts.at(-1)?.challenge?.results ?? [];
  return {
    challenger: written?.challenger ?? challenger.agent,
    problem: written?.problem ?? sorted?.problem ?? null,
    tests: (sorted?.tests ?? []).map((test) => {
      const { path, line, name, kind, source } = test;
      const { passed = null, detail: failure = null } = results.find((result) => isSameTest(result, test)) ?? {};
      return {
        path: relativeTo(folder, path),
        line,
        name,
        kind,
        source,
        passed,
        failure,
        dispute: disputeOf(run, test),
      };
    }),
    dropped: [...(written?.dropped ?? []), ...(sorted?.dropped ?? [])].map((one) => ({
      ...one,
      path: relativeTo(folder, one.path),
    })),
    keepable: testsToKeep(run).length,
    kept: kept?.tests.length ?? 0,
    call: written?.report ? { duration_seconds: written.duration_seconds, usage: written.report.usage } : null,
  };
}
