import { Contract } from "../contract.js";
import { forgeStateAfter, initialForgeState } from "../forge/state.js";
import { type LedgerEvent, type TaskState, usageIn } from "../ledger/events.js";
import { attemptsAfter } from "./fold-attempts.js";
import type { RunState, Spending } from "./run-state.js";
import { addUsage, NO_USAGE, unpricedTokens } from "./usage.js";

type Opening = Extract<LedgerEvent, { type: "run_queued" | "run_started" }>;

/** These may be written by another process, which cannot know whether any work went on before. */
const FROM_OUTSIDE = [
  "run_resumed",
  "stop_requested",
  "task_moved",
  "job_dispatched",
  "commits_bundled",
  "change_applied",
];
const NO_SETBACKS = { waits: 0, crashes: 0 };

/** The state of the last run among a task's events. It replays decisions, and never makes one. */
export function fold(events: readonly LedgerEvent[]): RunState {
  const run = events.reduce(apply, null);
  if (!run) throw new Error("these events hold no start of a run");
  return run;
}

/** Null until a run has been queued or started. */
export function apply(run: RunState | null, event: LedgerEvent): RunState | null {
  const opens = event.type === "run_queued" || event.type === "run_started";
  if (opens && (!run || event.run_id !== run.runId)) return opened(event, run);
  if (!run) return null;
  const state = stateAfter(run, event);
  return {
    ...run,
    ...(state && { state, reason: null, resumesAt: null, isSuspended: false, isNotified: false }),
    attempts: attemptsAfter(run, event),
    forgeState: forgeStateAfter(run.forgeState, event),
    spent: spentAfter(run, event),
    actions: "by" in event && "reason" in event ? [...run.actions, event] : run.actions,
    last: event,
    ...changedBy(run, event),
  };
}

function opened(event: Opening, before: RunState | null): RunState {
  const { cause, carried } = event.type === "run_queued" ? event : { cause: "direct" as const, carried: undefined };
  return {
    taskId: event.task_id,
    runId: event.run_id,
    cause,
    carried,
    actions: [],
    forgeState: initialForgeState(cause, before?.forgeState),
    before,
    bundles: before?.bundles ?? [],
    ...termsIn(event),
    state: event.type === "run_queued" ? "queued" : "running",
    reason: null,
    isSuspended: false,
    resumesAt: null,
    attempts: [],
    checkRuns: [],
    challenge: { isRunning: false },
    isReviewerRunning: false,
    isRolledBack: false,
    isNotified: false,
    spent: { usage: NO_USAGE, unpricedTokens: 0, seconds: 0 },
    failuresInARow: NO_SETBACKS,
    seq: event.seq,
    startedAt: event.at,
    last: event,
  };
}

/** Parsing a contract fills in the terms that are younger than it is. */
function termsIn(event: Opening): Pick<RunState, "order" | "contract" | "contractHash" | "hasStarted"> {
  return {
    order: event.order ?? null,
    contract: Contract.parse(event.contract),
    contractHash: event.type === "run_started" ? event.contract_hash : "",
    hasStarted: event.type === "run_started",
  };
}

/** The state that an event puts its run in, or null if it leaves that as it was. */
function stateAfter({ state }: RunState, event: LedgerEvent): TaskState | null {
  switch (event.type) {
    case "run_settled":
    case "run_suspended":
      return event.state;
    case "run_started":
    case "run_resumed":
    case "approval_granted":
      return "running";
    case "task_resumed":
      return "queued";
    case "run_interrupted":
    case "task_rejected":
    case "task_rolled_back":
      return "cancelled";
    case "task_moved":
      return event.provenance ? null : "cancelled";
    case "task_released":
    case "goal_changed":
    case "task_revised":
    case "task_restored":
      return state === "failed" ? null : "cancelled";
    default:
      return null;
  }
}

function spentAfter({ spent, state, last }: RunState, event: LedgerEvent): Spending {
  const wasAtWork = state === "running" && !FROM_OUTSIDE.includes(event.type);
  const usage = usageIn(event);
  return {
    usage: usage ? addUsage(spent.usage, usage) : spent.usage,
    unpricedTokens: spent.unpricedTokens + (usage ? unpricedTokens(usage) : 0),
    seconds: spent.seconds + (wasAtWork ? Math.max(0, Date.parse(event.at) - Date.parse(last.at)) / 1000 : 0),
  };
}

function changedBy(run: RunState, event: LedgerEvent): Partial<RunState> {
  const { failuresInARow, bundles, challenge, approval } = run;
  const byPerson = (what: string, { by, reason }: { by: string; reason: string }): string =>
    `${what} by ${by}${reason && `: ${reason}`}`;
  switch (event.type) {
    case "run_started":
      return termsIn(event);
    case "commits_bundled":
      return { bundles: [...bundles, event] };
    case "baseline_recorded":
      return { baseline: event, failuresInARow: NO_SETBACKS };
    case "check_finished":
      return { checkRuns: [...run.checkRuns, event] };
    case "plan_recorded":
      return { plan: event.plan };
    case "challenge_started":
      return { challenge: { isRunning: true } };
    case "challenge_written":
      return { challenge: { isRunning: false, written: event } };
    case "challenge_sorted":
      return { challenge: { ...challenge, sorted: event } };
    case "challenge_kept":
      return {
        challenge: { ...challenge, kept: event },
        approval: approval && { ...approval, tree: event.tree, keep_tests: undefined },
        separated: undefined,
      };
    case "agent_finished":
      return event.report.outcome === "no_capacity" ? {} : { failuresInARow: NO_SETBACKS };
    case "verdict_reached":
      return { failuresInARow: { ...failuresInARow, crashes: 0 } };
    case "review_started":
      return { isReviewerRunning: true };
    case "review_finished":
      return { isReviewerRunning: false };
    case "diagnosis_finished":
      return { isReviewerRunning: false, diagnosis: event };
    case "approval_granted":
      return { approval: event };
    case "change_separated":
      return { separated: event };
    case "change_delivered":
      return { delivery: event };
    case "merge_requested":
      return { mergeRequest: event };
    case "merge_started":
    case "change_merged":
      return { merge: event };
    case "change_applied":
      return { wasApplied: true };
    case "run_resumed":
      return {
        challenge: challengeTakenUp(run),
        isReviewerRunning: false,
        failuresInARow: { ...failuresInARow, crashes: failuresInARow.crashes + Number(event.after_crash) },
      };
    case "run_suspended":
      return { reason: event.reason, isSuspended: true };
    case "run_interrupted":
      return { reason: event.reason };
    case "run_settled":
      return {
        reason: event.reason ?? null,
        resumesAt: event.resumes_at ?? null,
        failuresInARow: { crashes: 0, waits: failuresInARow.waits + Number(event.state === "waiting_capacity") },
      };
    case "person_notified":
      return { isNotified: true };
    case "task_resumed":
      return { failuresInARow: NO_SETBACKS };
    case "task_rejected":
      return { reason: byPerson("rejected", event) };
    case "task_rolled_back":
      return { reason: byPerson("rolled back", event), isRolledBack: true };
    case "task_released":
      return { reason: byPerson("released into a new run", event) };
    case "task_moved":
      return event.provenance ? {} : { reason: byPerson(`moved to ${event.to}`, event) };
    case "goal_changed":
      return { reason: byPerson("given a new goal", event) };
    case "task_revised":
      return { reason: byPerson("sent back for changes", event) };
    case "task_restored":
      return { reason: byPerson(`given up for the change of run ${event.from_run_id}`, event) };
    default:
      return {};
  }
}

/** A challenger that had no capacity is asked again where the builder had to wait for some too. */
function challengeTakenUp({ challenge, attempts }: RunState): RunState["challenge"] {
  const { report, problem } = challenge.written ?? {};
  const last = attempts.at(-1);
  const isAskedAgain = problem && report?.outcome === "no_capacity" && last?.report?.outcome === "no_capacity";
  return { ...(!isAskedAgain && challenge), isRunning: false };
}
