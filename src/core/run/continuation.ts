// How a change passes from one of a task's runs to a later one.
import type { Dependency } from "../contract.js";
import type { Cause, Entry, FactOf } from "../ledger/events.js";
import { isAtMost } from "../verdict/risk.js";
import type { Carried, ChangeRequest } from "./carried.js";
import { type Attempt, type RunState, runsUpTo } from "./run-state.js";
import { filesThatDiffer, newProblemIn } from "./without-uncommitted.js";

/** A hash serves as a fresh id where there is no randomness. */
export function furtherRunId({ last, runId }: RunState): string {
  return last.hash.slice(0, runId.length);
}

/**
 * Queues a run that goes on with the change of `source`, after the task's `latest` run. It starts from the source's
 * last candidate and base, unless `carried` names another commit and `onto` the base of that.
 */
export function continuationOf(
  source: RunState,
  cause: Cause,
  carried: Partial<Carried>,
  { latest = source, onto }: { latest?: RunState; onto?: string } = {},
): Entry & FactOf<"run_queued"> {
  const { order, contract, attempts, runId } = source;
  const commit = carried.commit ?? attempts.at(-1)?.candidate?.commit;
  if (order === null || commit === undefined) throw new Error(`run ${runId} has nothing to go on from`);
  return {
    type: "run_queued",
    run_id: furtherRunId(latest),
    cause,
    order,
    contract: onto === undefined ? contract : { ...contract, base: onto, base_has_uncommitted_work: false },
    carried: { conflicts: [], ...carried, commit, ...(latest !== source && { from_run_id: runId }) },
  };
}

/**
 * Ends a run whose change has moved `onto` another commit, and queues the run that verifies it there. `after` is the task
 * whose change that commit holds, while it is not merged.
 */
export function rebaseOf(
  run: RunState,
  why: string,
  { onto, carried, after }: { onto: string; carried: Carried; after?: Dependency },
): Entry[] {
  const { by, reason = "", tree } = run.approval ?? {};
  const isApproved = by !== undefined && tree === run.attempts.at(-1)?.candidate?.tree;
  const approval = isApproved && carried.conflicts.length === 0 ? { approval: { by, reason } } : {};
  const opening = continuationOf(run, "rebase", { ...carried, ...approval }, { onto });
  return [
    ...(run.forgeState.rebased ? [] : [{ type: "change_rebased", onto, carried } as const]),
    { type: "run_settled", state: "cancelled", reason: `${why}, so the change is verified again in a new run` },
    { ...opening, contract: { ...opening.contract, after } },
  ];
}

/** Ends a run whose change a person has read, and queues its revision. */
export function revisionOf(run: RunState, request: ChangeRequest): [FactOf<"task_revised">, FactOf<"run_queued">] {
  return [{ type: "task_revised", ...request }, continuationOf(run, "revision", { request })];
}

/** The attempt only judges a change that is there already. */
export function needsNoAgent({ carried }: RunState, attempt: number): boolean {
  return attempt === 1 && carried?.conflicts.length === 0 && !carried.request;
}

/** The run that this one follows from. It is the one before, unless a person went back. */
function sourceOf(run: RunState): RunState | null {
  const id = run.carried?.from_run_id;
  return id === undefined ? run.before : (runsUpTo(run).find(({ runId }) => runId === id) ?? null);
}

/** The runs that led to this one since the task got its goal, oldest first. Those that a person went back over are left out. */
export function lineageOf(run: RunState): RunState[] {
  const source = run.cause === "goal" ? null : sourceOf(run);
  return source ? [...lineageOf(source), run] : [run];
}

/** All that people have asked for beyond the goal, oldest first. */
export function requestsBehind(run: RunState): ChangeRequest[] {
  return lineageOf(run).flatMap(({ carried }) => carried?.request ?? []);
}

/** The request that this run answers, and the run that its author read. Null once a person has approved an answer. */
export function openRequestOf(run: RunState): { request: ChangeRequest; reviewed: RunState } | null {
  const source = sourceOf(run);
  if (source && run.carried?.request) return { request: run.carried.request, reviewed: source };
  return source && isAutomatic(run) && !source.approval ? openRequestOf(source) : null;
}

/** No person asked for this run. It follows from the one before. */
function isAutomatic({ cause }: RunState): boolean {
  return cause === "rebase" || cause === "remediation";
}

/** The run whose change a person approved, before it was rebased into this one, or into one that this remediates. */
export function approvedBeforeRebase(run: RunState): RunState | null {
  const { cause, before } = run;
  if (!before || !isAutomatic(run)) return null;
  if (!before.approval) return approvedBeforeRebase(before);
  return cause === "rebase" ? before : null;
}

/** Whether `latest` goes on with the change of the run with this id, and no person has asked for another since. */
export function carriesChangeOf(latest: RunState, runId: string): boolean {
  const source = isAutomatic(latest) || latest.cause === "restore" ? sourceOf(latest) : null;
  return latest.runId === runId || (source !== null && carriesChangeOf(source, runId));
}

/** The earlier run whose change a person has read, so that they need to see only what differs from it. */
export function lastReadOf(run: RunState): RunState | null {
  return openRequestOf(run)?.reviewed ?? approvedBeforeRebase(run);
}

/** A request to merge holds through the automatic runs that follow it. */
export function mergeRequestOf(run: RunState): FactOf<"merge_requested"> | null {
  return run.mergeRequest ?? (run.before && isAutomatic(run) ? mergeRequestOf(run.before) : null);
}

/** Whether an agent has edited the change in the runs after `earlier`, up to this one. */
function wasEditedSince(run: RunState, earlier: RunState): boolean {
  if (run === earlier || !run.before) return false;
  return !needsNoAgent(run, run.attempts.at(-1)?.number ?? 1) || wasEditedSince(run.before, earlier);
}

/** Why a change that the gate would let through must wait for a person, or null. No check knows what they asked for. */
export function reasonToHold(run: RunState, { candidate }: Attempt): string | null {
  if (run.cause === "restore") return "a person went back to this change";
  const open = openRequestOf(run);
  if (!open) {
    const approved = approvedBeforeRebase(run);
    const what = approved && (wasEditedSince(run, approved) ? "changed by the agent" : "rebased");
    return what && `verified, and ${what} since ${approved.approval?.by} approved it`;
  }
  if (open.reviewed.attempts.at(-1)?.candidate?.tree === candidate?.tree)
    return `the agent made none of the changes that ${open.request.by} asked for`;
  // They read it on the pull request, which cbc then does not merge.
  return run.forgeState.pull ? null : `verified, and revised as ${open.request.by} asked: it needs another look`;
}

/** The approval that came with the run's files, if it is still to be recorded and holds for this attempt. */
export function carriedApprovalOf(run: RunState, attempt: Attempt): FactOf<"approval_granted"> | null {
  const { number, candidate, verification, gateDecision, risk } = attempt;
  const approval = run.carried?.approval;
  const accepted = sourceOf(run)?.attempts.at(-1);
  if (!approval || run.approval || !needsNoAgent(run, number) || gateDecision?.decision === "quarantine") return null;
  if (!candidate || !verification || !risk || !accepted?.candidate || !accepted.verification) return null;
  const isWorse =
    newProblemIn(verification, accepted.verification) !== null || !isAtMost(risk.level, accepted.risk?.level ?? "high");
  if (isWorse || filesThatDiffer(accepted.candidate, candidate).length > 0) return null;
  return { type: "approval_granted", ...approval, tree: candidate.tree, contract_hash: run.contractHash };
}
