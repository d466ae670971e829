import type { ForgeAction } from "../../core/forge/facts.js";
import { failuresAmong } from "../../core/forge/next-on-forge.js";
import type { Candidate, Entry } from "../../core/ledger/events.js";
import { ForgeBusyError, type Publisher } from "../../core/ports/forge.js";
import type { RunState } from "../../core/run/run-state.js";
import type { StepOf } from "../../core/run/step.js";
import type { StepContext } from "../ports.js";

type Recorder = StepContext["record"];

/** Asks the forge one thing, or has it do one. That it is busy is a fact like any other: only `next` tries again. */
export async function forge(
  run: RunState,
  { action, candidate }: StepOf<"forge">,
  context: StepContext,
): Promise<void> {
  const { record } = context;
  const publisher = await context.publisher?.();
  if (!publisher) throw new Error("a run that goes to a forge needs a publisher");
  try {
    switch (action) {
      case "observe":
        return await record({ type: "forge_observed", observation: await publisher.observe(run) });
      case "rebase": {
        const onto = run.forgeState.observation?.tip ?? run.contract.base;
        return await record({ type: "change_rebased", onto, carried: await publisher.rebase(run, candidate, onto) });
      }
      case "offer":
        return await offer(run, candidate, publisher, context);
      default:
        return await actOnPullRequest(run, action, publisher, record);
    }
  } catch (error) {
    if (!(error instanceof ForgeBusyError)) throw error;
    await record({ type: "forge_deferred", reason: error.message, retry_at: error.retryAt });
  }
}

/** The commit is on the record before it is pushed, so that after a crash the same one is. */
async function offer(
  run: RunState,
  candidate: Candidate,
  publisher: Publisher,
  { record, assertLeaseHeld }: StepContext,
): Promise<void> {
  const { tree } = candidate;
  const commit = run.forgeState.commit ?? (await publisher.prepareCommit(run, candidate));
  await record({ type: "delivery_started", tree }, { type: "forge_call_started", action: "offer", commit });
  const pull = await publisher.offer(run, commit, assertLeaseHeld);
  await record({ type: "change_delivered", tree, commit, branch: null }, { type: "pull_request_offered", pull });
}

export async function actOnPullRequest(
  run: RunState,
  action: Exclude<ForgeAction, "offer">,
  publisher: Publisher,
  record: Recorder,
): Promise<void> {
  await record({ type: "forge_call_started", action });
  await record((await perform(run, action, publisher)) ?? { type: "forge_call_finished", action });
}

async function perform(
  run: RunState,
  action: Exclude<ForgeAction, "offer">,
  publisher: Publisher,
): Promise<Entry | null> {
  const { pull, observation } = run.forgeState;
  switch (action) {
    case "arm":
      return { type: "auto_merge_answered", arming: await publisher.forge.arm(await publisher.mergeRequest(run)) };
    case "disarm":
      if (pull) await publisher.forge.disarm(pull.number);
      return { type: "auto_merge_disarmed" };
    case "rerun": {
      const failed = failuresAmong(observation?.checks ?? []);
      for (const { rerun_id } of failed) if (rerun_id !== null) await publisher.forge.rerun(rerun_id);
      return { type: "ci_rerun", checks: failed.map(({ name }) => name) };
    }
    case "merge":
      await publisher.forge.merge(await publisher.mergeRequest(run));
      return null;
    case "close":
      if (pull) await publisher.forge.close(pull.number);
      return null;
    case "delete_branch":
      await publisher.deleteBranch(run);
      return null;
  }
}
