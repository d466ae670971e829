// What a person's control does about the task's pull request. If the forge cannot be told, the control fails.

import { UsageError } from "../../core/errors.js";
import type { Destination } from "../../core/forge/destination.js";
import { endOf } from "../../core/forge/next-on-forge.js";
import type { Entry } from "../../core/ledger/events.js";
import type { Publisher } from "../../core/ports/forge.js";
import { fold } from "../../core/run/fold.js";
import type { RunState } from "../../core/run/run-state.js";
import { remoteBranchOf } from "../../delivery/forge/publisher.js";
import { actOnPullRequest } from "../../engine/steps/forge.js";
import { loadOrder } from "../contract/order.js";
import { latestIn } from "../queries/task-rows.js";
import { writeArtifacts } from "../runs/artifacts.js";
import { appendFacts } from "../runs/execute.js";
import { claimTask, type HeldLease, withLease } from "../runs/lease.js";
import { type Session, withTaskSettings } from "../session/session.js";
import { projectOfRun } from "../team/clones.js";
import { isOurs } from "../team/origin.js";
import { publisherFor } from "./forge.js";

/** Sees to it that the forge merges nothing of this task by itself. */
export async function disarm(session: Session, hold: HeldLease, run: RunState): Promise<void> {
  const { forge } = run.contract;
  if (!forge || !run.forgeState.mayBeArmed) return;
  const publisher = await publisherOfRun(session, run, forge);
  await actOnPullRequest(run, "disarm", publisher, recorder(session, hold, run));
  await requireUnmerged(session, hold, run, publisher);
}

/** For a stop of the whole queue, so one failure does not keep the others armed. It rejects once all were tried. */
export async function disarmAll(session: Session): Promise<void> {
  const { store } = session;
  const failures: string[] = [];
  const states = ["queued", "running", "waiting_capacity", "waiting_human"] as const;
  for (const { task_id } of await latestIn(store, states)) {
    const current = async (): Promise<RunState> => fold(await store.eventsOf(task_id));
    const { mayBeArmed, pull } = (await current()).forgeState;
    if (!mayBeArmed) continue;
    try {
      const lease = await claimTask(store, task_id);
      if (!lease) throw new UsageError("another process has its task", "Wait for it.");
      await withLease(store, lease, async (hold) => disarm(session, hold, await current()));
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      failures.push(`${pull?.url} was not held back: ${session.redact(error.message)}`);
    }
  }
  if (failures.length > 0)
    throw new UsageError(
      `the queue is stopped, but ${failures.join("; ")}`,
      "What is still open can merge. Run `cbc stop` again, or hold it back on the forge.",
    );
}

export async function closePullRequest(
  session: Session,
  hold: HeldLease,
  known: RunState,
  { withBranch }: { withBranch: boolean },
): Promise<void> {
  const { contract, forgeState } = known;
  if (!contract.forge || forgeState.pushed.length === 0) return;
  const publisher = await publisherOfRun(session, known, contract.forge);
  const note = recorder(session, hold, known);
  // A crash can leave a pull request open, and unrecorded.
  const pull = forgeState.pull ?? (await publisher.forge.find(remoteBranchOf(known)));
  const run = { ...known, forgeState: { ...forgeState, pull } };

  if (pull && !forgeState.end) {
    // First of all, since the forge may merge at any moment. A person may have armed it too.
    await actOnPullRequest(run, "disarm", publisher, note);
    const { head } = await publisher.forge.read(pull.number);
    if (withBranch && !forgeState.pushed.includes(head))
      throw new UsageError(
        `run ${run.runId} cannot be rolled back: ${pull.url} holds commits that cbc did not push`,
        "Its auto-merge is off, and nothing else was changed. If you want neither, close it and delete its branch.",
      );
    await actOnPullRequest(run, "close", publisher, note);
    await requireUnmerged(session, hold, run, publisher);
    await note({ type: "pull_request_closed" });
  }
  if (withBranch) await actOnPullRequest(run, "delete_branch", publisher, note);
}

/** A merge that got there first goes on the record, in place of the control. */
async function requireUnmerged(session: Session, hold: HeldLease, run: RunState, publisher: Publisher): Promise<void> {
  const { pull } = run.forgeState;
  if (!pull || (await publisher.forge.read(pull.number)).state !== "merged") return;
  const observation = await publisher.observe(run);
  await appendFacts(session, hold, run, { type: "forge_observed", observation }, ...(endOf(run, observation) ?? []));
  await writeArtifacts(session, run.taskId, run.runId);
  throw new UsageError(
    `it is too late for that: ${pull.url} is merged`,
    `To undo it, revert ${observation.pull?.merge_commit?.slice(0, 10) ?? "its commit"} in a new pull request.`,
  );
}

async function publisherOfRun(outer: Session, run: RunState, forge: Destination): Promise<Publisher> {
  const order = run.order !== null && isOurs(outer, run) ? await loadOrder(outer, run.order) : null;
  const session = withTaskSettings(outer, { config: order?.choices.config, isolation: "off" });
  return publisherFor(session, await projectOfRun(session, run), forge)();
}

function recorder(session: Session, hold: HeldLease, run: RunState): (...facts: Entry[]) => Promise<void> {
  return async (...facts) => {
    await appendFacts(session, hold, run, ...facts);
  };
}
