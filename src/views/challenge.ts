import { z } from "zod";
import { disputeOf } from "../core/challenge/disputes.js";
import { ChallengeTest, Dropped, isSameTest } from "../core/challenge/facts.js";
import { testsToKeep } from "../core/challenge/keeping.js";
import { sum } from "../core/collections.js";
import type { LedgerEvent } from "../core/ledger/events.js";
import { relativeTo } from "../core/paths.js";
import type { RunState } from "../core/run/run-state.js";
import { Usage } from "../core/run/usage.js";
import { plural } from "../core/text.js";
import { dollars, seconds } from "./style.js";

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

/** Who wrote what, at what price, and how the change fared. */
export function describeChallenge({ challenger, problem, tests, kept, call }: ChallengeSummary): string {
  const { cost_usd = null, input_tokens = 0, output_tokens = 0 } = call?.usage ?? {};
  const price = cost_usd === null ? call?.usage && plural(input_tokens + output_tokens, "token") : dollars(cost_usd);
  const effort = call ? ` (${[seconds(call.duration_seconds), price].filter(Boolean).join(", ")})` : "";
  if (problem) return `No tests: ${problem}${effort}.`;
  if (tests.length === 0) return `${challenger} has given no tests so far${effort}.`;
  const counted = tests.filter(({ passed }) => passed !== null);
  const passes = sum(counted.map(({ passed }) => Number(passed)));
  return [
    `${challenger} wrote ${countsOf(tests)}, blind to the change${effort || " (in an earlier run)"}.`,
    counted.length > 0 ? `The change passes ${passes} of ${counted.length}.` : "None gave a result on this change.",
    ...(kept > 0 ? [`It now includes ${plural(kept, "test")} of these.`] : []),
  ].join(" ");
}

export function describeDropped({ path, name, reason }: Dropped): string {
  return `${name ?? path}: ${reason}`;
}

function countsOf(tests: readonly Pick<ChallengeTest, "kind">[]): string {
  const count = (kind: ChallengeTest["kind"]): string =>
    plural(tests.filter((test) => test.kind === kind).length, `${kind} test`);
  return `${count("goal")} and ${count("keep")}`;
}

/** Null for an event that is not about a challenge, or says nothing new. */
export function challengeProgress(event: LedgerEvent): string | null {
  switch (event.type) {
    case "challenge_started":
      return `${event.challenger} is writing tests from the goal`;
    case "challenge_written":
      return event.problem ?? `${event.challenger} wrote ${plural(event.files.length, "test file")}`;
    case "challenge_sorted":
      return (
        event.problem ??
        `${countsOf(event.tests)}${event.dropped.length > 0 ? `, and ${event.dropped.length} dropped` : ""}`
      );
    case "challenge_run": {
      const passes = event.results.filter(({ passed }) => passed).length;
      const first = event.findings[0] ? `. ${event.findings[0].message}` : "";
      return event.results.length > 0 ? `${passes} of ${plural(event.results.length, "test")} passed${first}` : null;
    }
    case "challenge_kept":
      return `the change now includes ${plural(event.tests.length, "test")}`;
    default:
      return null;
  }
}
