// The part of `next` that takes a change which the gate has released to a merged pull request.
import type { Candidate, Entry, TaskState } from "../ledger/events.js";
import { rebaseOf, revisionOf } from "../run/continuation.js";
import { taskLimitReached } from "../run/limits.js";
import { remediationRun } from "../run/remediation.js";
import { type RunState, runsUpTo } from "../run/run-state.js";
import { record, type Step, type StepOf } from "../run/step.js";
import { listed } from "../text.js";
import type { Destination } from "./destination.js";
import type { CiCheck, Observation } from "./facts.js";
import { isPush, obstacleToMerge } from "./permission.js";
import { hasWaitedTooLong, mayCiStillStart, waitFact } from "./waiting.js";

/** What should happen next: a call of the forge, or facts that put the run to rest. */
type Move = StepOf<"forge">["action"] | Entry[];

export const MAX_REBASES = 10;

export function nextOnForge(run: RunState, forge: Destination, candidate: Candidate): Step[] {
  const move = choose(run, forge);
  return [typeof move === "string" ? { kind: "forge", action: move, candidate } : record(...move)];
}

function choose(run: RunState, forge: Destination): Move {
  const { observation, pause, offeredAt, mayBeArmed } = run.forgeState;
  if (pause && !hasWaitedTooLong(run, forge)) return [waitFact(run, forge, pause.reason, pause.until)];
  if (pause) return hold(`cbc gave up after ${forge.follow_hours} hours: ${pause.reason}`);
  if (!observation) return "observe";
  const end = endOf(run, observation);
  if (end) return end;
  const turn = interruptionOf(run, forge, observation) ?? (offeredAt === null ? "offer" : null);
  // The forge must not merge a commit that we are about to give up or replace.
  if (turn) return mayBeArmed ? "disarm" : turn;
  return follow(run, forge, observation);
}

/** What to record of a pull request that is no longer open. */
export function endOf(run: RunState, { pull, merged_tree }: Observation): Entry[] | null {
  const name = `pull request #${run.forgeState.pull?.number}`;
  if (pull?.state === "closed") return [{ type: "pull_request_closed" }, settled("cancelled", `${name} was closed`)];
  if (pull?.state !== "merged") return null;
  const as_verified = runsUpTo(run).some(({ delivery }) => delivery?.tree === merged_tree);
  return [
    { type: "pull_request_merged", commit: pull.merge_commit, as_verified },
    settled("completed", `${name} was merged${as_verified ? "" : ", giving a tree that cbc has not verified"}`),
  ];
}

/** Null while this run's commit is still the one to merge. */
function interruptionOf(run: RunState, forge: Destination, observation: Observation): Move | null {
  const { base, pull, checks, change_request } = observation;
  const { pushed, offeredAt } = run.forgeState;
  if (base === "unpublished") {
    return hold(
      `its base holds commits that ${forge.branch} on the forge lacks, so it was not pushed. ` +
        `Get that work there and \`cbc resume ${run.runId}\`, or take the change with \`cbc apply ${run.runId}\``,
    );
  }
  if (pull && !pushed.includes(pull.head)) return hold("its pull request has commits that cbc did not push");
  // One that was stacked on another still aims at that one's branch, until it is offered again.
  const wasOurs = offeredAt === null && runsUpTo(run).some(({ contract }) => contract.after?.branch === pull?.target);
  if (pull && pull.target !== forge.branch && !wasOurs) return hold(`its pull request now aims at ${pull.target}`);
  if (change_request && run.order !== null && !isPush(run.contract)) {
    const limitReached = taskLimitReached(run);
    return limitReached
      ? hold(`${change_request.by} asks for changes, and ${limitReached.reason}`)
      : revisionOf(run, change_request);
  }
  if (hasWaitedTooLong(run, forge)) return hold(`its pull request is still open after ${forge.follow_hours} hours`);
  // Each push restarts CI and may dismiss a review, so what a person will merge is rebased only when it has to be.
  // A merge queue tests it on the new base, and a push would cost it its place.
  const mustBeCurrent = offeredAt === null || pull?.has_conflicts || (mergesItself(run) && !pull?.is_queued);
  if (base === "moved" && mustBeCurrent) return rebase(run, forge);

  const failed = failuresAmong(checks);
  if (failed.length === 0 || mayRerun(run, failed)) return null;
  const remediation = remediationRun(run);
  const reason = `CI failed on its pull request: ${listed(failed.map(({ name }) => name))}`;
  return [settled("failed", reason), ...(remediation ? [remediation] : [])];
}

/** A contract is frozen, so a new base takes a new run. */
function rebase(run: RunState, { branch }: Destination): Move {
  const { contract, order, forgeState } = run;
  const inARow = runsUpTo(run)
    .reverse()
    .findIndex(({ cause }) => cause !== "rebase");
  if (order === null) return hold(`${branch} has moved, and this task cannot be run again`);
  if (inARow >= MAX_REBASES) return hold(`${branch} has moved ${inARow + 1} times before the change could be merged`);
  if (!forgeState.rebased) return "rebase";

  const { onto, carried } = forgeState.rebased;
  if (!carried) return forgeState.pull ? "close" : [settled("completed", `${branch} holds this change already`)];
  if (carried.conflicts.length > 0 && isPush(contract)) {
    const files = listed(carried.conflicts.map(({ path }) => path));
    return [settled("failed", `it conflicts with ${branch} in ${files}. Rebase it, and push again`)];
  }
  return rebaseOf(run, `${branch} has moved`, { onto, carried, after: contract.after });
}

function follow(run: RunState, forge: Destination, { pull, checks }: Observation): Move {
  const { commit, arming } = run.forgeState;
  const wait = (reason: string): Move => [waitFact(run, forge, reason, null)];
  const any = (state: CiCheck["state"]): boolean => checks.some((check) => check.state === state);
  if (pull?.head !== commit) return wait("the forge does not show the new commit yet");
  if (failuresAmong(checks).length > 0) return "rerun";

  const { after } = run.contract;
  if (after) return wait(`it is stacked on ${after.task_id}, which is to be merged first`);
  const obstacle = obstacleToMerge(run) ?? (arming?.outcome === "refused" ? arming.reason : null);
  if (obstacle) return wait(`a person must merge it, since ${obstacle}`);
  if (!arming) return "arm";
  if (any("needs_approval"))
    return wait("its CI waits for a person's approval, as it does when the token is a workflow's GITHUB_TOKEN");
  if (arming.outcome === "armed") return wait("auto-merge is armed");
  // The forge would wait for nothing, so we do the waiting.
  if (any("pending") || mayCiStillStart(run, forge)) return wait("cbc merges it once its CI has passed");
  return pull.is_ready ? "merge" : wait("cbc merges it once the branch's protection allows that");
}

function mergesItself(run: RunState): boolean {
  return obstacleToMerge(run) === null && run.forgeState.arming?.outcome !== "refused";
}

/** None until all of CI has finished: only then can it be rerun, and only then is the list whole. */
export function failuresAmong(checks: readonly CiCheck[]): CiCheck[] {
  return checks.some(({ state }) => state === "pending") ? [] : checks.filter(({ state }) => state === "failed");
}

function mayRerun({ forgeState }: RunState, failed: readonly CiCheck[]): boolean {
  return !forgeState.wasRerun && failed.some(({ rerun_id }) => rerun_id !== null);
}

function settled(state: TaskState, reason: string): Entry {
  return { type: "run_settled", state, reason };
}

function hold(reason: string): Move {
  return [{ type: "run_suspended", state: "waiting_human", reason }];
}
