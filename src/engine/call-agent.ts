import { sum } from "../core/collections.js";
import type { AgentReport, FactOf } from "../core/ledger/events.js";
import type { Assignment, Turn } from "../core/ports/agent.js";
import { secondsLeft } from "../core/run/limits.js";
import { attemptsMade, type RunState, runsUpTo } from "../core/run/run-state.js";
import { firstLine } from "../core/text.js";
import { withDeadline } from "./deadline.js";
import type { StepContext } from "./ports.js";

type Request = Pick<Assignment, "agent" | "role" | "attempt" | "lane" | "parent" | "answerSchema" | "costLeftUsd"> & {
  /** A limit of its own, within those of an attempt and of the task. */
  seconds?: number;
};

export interface AgentCallResult extends Turn {
  recorded: Pick<FactOf<"agent_finished">, "transcript" | "duration_seconds">;
}

/** Calls an agent with a prompt. If the step is ended meanwhile, this records what the call used, and rejects. */
export async function callAgent(
  run: RunState,
  { seconds: limit = Number.POSITIVE_INFINITY, ...request }: Request,
  prompt: string,
  context: StepContext,
): Promise<AgentCallResult> {
  const { store, workspaces } = context;
  const { contract } = run;
  const attemptsBefore = sum(runsUpTo(run).slice(0, -1).map(attemptsMade));
  const seconds = Math.min(limit, contract.budget.seconds_per_attempt, secondsLeft(run));

  const startedMs = performance.now();
  const turn = await withDeadline(seconds, context.signal, (signal) =>
    context.agent({ ...request, contract, attemptsBefore, prompt, workspaces, signal }),
  );
  const duration_seconds = Math.round(performance.now() - startedMs) / 1000;
  const recorded = { transcript: await store.putBlob(turn.transcript), duration_seconds };
  const report = turn.leftOut?.length ? { ...turn.report, left_out: turn.leftOut } : turn.report;
  const { outcome, usage, wrote_outside } = report;
  if (!context.signal.aborted || outcome !== "timed_out" || wrote_outside) return { ...turn, report, recorded };

  const lane = request.role === "builder" ? request.lane : undefined;
  await context.record({ type: "agent_stopped", attempt: request.attempt, lane, usage, ...recorded });
  throw context.signal.reason;
}

/** How a call ended that did not finish. */
export function describeFailure({ outcome, summary }: AgentReport): string {
  return `${outcome.replace("_", " ")}: ${firstLine(summary) || "no message"}`;
}
