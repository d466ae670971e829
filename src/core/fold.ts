import type { Contract } from "./contract.js";
import type { AgentReport, Candidate, FactOf, LedgerEvent, TaskState } from "./events.js";
import type { Ruling } from "./gate.js";
import type { Plan } from "./plan.js";
import type { Risk } from "./risk.js";
import type { Verification } from "./verdict.js";
import type { Rating } from "./zone.js";

/** How far one attempt has come. Attempt 0 exists only where the baseline showed that no agent could help. */
export interface Attempt {
  number: number;
  prompt?: string;
  report?: AgentReport;
  agentSeconds?: number;
  candidate?: Candidate;
  /** The files that it touches, on the base's map. */
  ratings?: Rating[];
  verification?: Verification;
  unsafeClaim?: boolean;
  risk?: Risk;
  ruling?: Ruling;
}

export interface RunState {
  taskId: string;
  runId: string;
  contract: Contract;
  contractHash: string;
  state: TaskState;
  attempts: readonly Attempt[];
  baseline?: FactOf<"baseline_recorded">;
  plan?: Plan;
  approval?: FactOf<"approval_granted">;
  delivery?: FactOf<"change_delivered">;
  startedAt: string;
  last: Pick<LedgerEvent, "at" | "hash">;
}

/** The state of a run after its events. It replays decisions, and never makes one. */
export function fold(events: readonly LedgerEvent[]): RunState {
  const index = events.findIndex((event) => event.type === "run_started");
  const start = events[index];
  if (start?.type !== "run_started") throw new Error("these events hold no start of a run");
  return events.slice(index + 1).reduce(apply, {
    taskId: start.task_id,
    runId: start.run_id,
    contract: start.contract,
    contractHash: start.contract_hash,
    state: "running",
    attempts: [],
    startedAt: start.at,
    last: start,
  });
}

function apply(run: RunState, event: LedgerEvent): RunState {
  return { ...run, ...changedBy(run, event), state: stateAfter(event) ?? run.state, last: event };
}

/** The state that an event puts its task in, or null if it leaves that as it was. */
export function stateAfter(event: LedgerEvent): TaskState | null {
  if (event.type === "run_settled") return event.state;
  if (event.type === "run_interrupted") return "cancelled";
  return event.type === "approval_granted" ? "running" : null;
}

function changedBy(run: RunState, event: LedgerEvent): Partial<RunState> {
  const amend = (number: number, news: Partial<Attempt>): Partial<RunState> => ({
    attempts: [
      ...run.attempts.filter((attempt) => attempt.number !== number),
      { ...run.attempts.find((attempt) => attempt.number === number), number, ...news },
    ],
  });
  switch (event.type) {
    case "baseline_recorded":
      return { baseline: event };
    case "plan_recorded":
      return { plan: event.plan };
    case "attempt_started":
      return amend(event.attempt, { prompt: event.prompt });
    case "agent_finished":
      return amend(event.attempt, { report: event.report, agentSeconds: event.duration_seconds });
    case "candidate_committed":
      return amend(event.attempt, { candidate: event.candidate });
    case "files_rated":
      // Before the first attempt they are only for the record: the baseline holds what follows from them.
      return event.attempt === 0 ? {} : amend(event.attempt, { ratings: event.ratings });
    case "verdict_reached":
      return amend(event.attempt, { verification: event.verification, unsafeClaim: event.unsafe_claim });
    case "decision_made":
      return amend(event.attempt, { risk: event.risk, ruling: { decision: event.decision, reason: event.reason } });
    case "approval_granted":
      return { approval: event };
    case "change_delivered":
      return { delivery: event };
    case "run_interrupted":
    case "run_settled":
    case "task_created":
    case "run_started":
    case "check_started":
    case "check_finished":
    case "delivery_started":
      return {};
  }
}
