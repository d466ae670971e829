// Where a run's time went.
import { z } from "zod";
import { groupBy } from "../core/collections.js";
import { EXISTING_CHANGE_AGENT } from "../core/forge/permission.js";
import type { RunState } from "../core/run/run-state.js";
import { describeCheckRun } from "./check-outcome.js";
import { seconds } from "./style.js";

export const TimeSpent = z.strictObject({
  /** At work, and not waiting. Runs may overlap, so they can add up to more. */
  seconds: z.number(),
  /** Each agent's turn, and then each run of a check in the order in which they ended. */
  runs: z.array(z.strictObject({ name: z.string(), purpose: z.string(), attempt: z.int(), seconds: z.number() })),
});
export type TimeSpent = z.infer<typeof TimeSpent>;

const MAX_PARTS = 4;

export function timeSpentOf({ spent, attempts, checkRuns }: RunState): TimeSpent {
  const turns = attempts.flatMap(({ number, lanes }) =>
    lanes.flatMap(({ agent = "", agentSeconds }) =>
      agentSeconds && agent !== EXISTING_CHANGE_AGENT
        ? { name: agent, purpose: "agent", attempt: number, seconds: agentSeconds }
        : [],
    ),
  );
  const checks = checkRuns.flatMap(({ name, purpose, attempt, duration_seconds, cached }) =>
    cached ? [] : { name, purpose, attempt, seconds: duration_seconds },
  );
  return { seconds: Math.round(spent.seconds * 1000) / 1000, runs: [...turns, ...checks] };
}

/** The whole, and its largest parts. */
export function describeTime(time: TimeSpent): string {
  const parts = [...groupBy(time.runs, describeCheckRun)]
    .map(([label, runs]) => ({ label, count: runs.length, total: runs.reduce((sum, run) => sum + run.seconds, 0) }))
    .sort((a, b) => b.total - a.total)
    .filter(({ total }, rank) => rank < MAX_PARTS && total >= time.seconds / 20)
    .map(({ label, count, total }) => `${label}${count > 1 ? ` (${count} times)` : ""} ${seconds(total)}`);
  return [seconds(time.seconds), parts.join("; ")].filter(Boolean).join(": ");
}
