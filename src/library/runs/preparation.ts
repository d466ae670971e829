// From an order to a contract, and to the ports that a run of it works through.

import { join } from "node:path";
import { existingChangeAgent } from "../../agents/existing.js";
import type { Task } from "../../config/task-file.js";
import { readText } from "../../config/text-file.js";
import type { Contract } from "../../core/contract.js";
import { UsageError } from "../../core/errors.js";
import { EXISTING_CHANGE_AGENT } from "../../core/forge/permission.js";
import type { Cause } from "../../core/ledger/events.js";
import { withChecks } from "../../core/merge/batch.js";
import type { RunState } from "../../core/run/run-state.js";
import { deliveryTo } from "../../delivery/branch.js";
import { startingBranch } from "../../delivery/target.js";
import type { Ports } from "../../engine/ports.js";
import { isFile } from "../../system/files.js";
import { findCommit, requireRepository, resolveCommit } from "../../system/git/checkout.js";
import { keepCommits } from "../../system/git/keep.js";
import { commitWorkingTree, type StartingPoint } from "../../workspaces/starting-point.js";
import { type AgentSelection, selectAgents, selectionIn } from "../contract/agent-choice.js";
import { draftContract } from "../contract/contract.js";
import { type Order, savedOptionsIn, withoutLocalSettings } from "../contract/order.js";
import { type OpenProject, portsFor } from "../session/project.js";
import { type Session, withTaskSettings } from "../session/session.js";
import { missingSetupError, projectOfRun, requireCommit } from "../team/clones.js";
import { isOurs } from "../team/origin.js";
import { agentsFor } from "./agents.js";
import { SYMBOL_EDIT_AGENT } from "./symbol-edit.js";

/** The named commit, or else the user's files as they are now; in a clone, the remote's default branch. */
export async function startingPoint(
  { checkout, objectStore, clone }: OpenProject,
  base: string | undefined,
): Promise<StartingPoint> {
  if (clone) {
    await clone.fetch();
    const repository = requireRepository(checkout);
    // A clone's own branch stays where it was when the clone was made.
    const tip = await findCommit(repository, `refs/remotes/${clone.remote}/${base ?? "HEAD"}`);
    return { commit: tip ?? (await resolveCommit(repository, base ?? "HEAD")), hasUncommittedWork: false };
  }
  const start =
    base === undefined
      ? await commitWorkingTree(objectStore)
      : { commit: await resolveCommit(requireRepository(checkout), base), hasUncommittedWork: false };
  await keepCommits(objectStore, [start.commit]);
  return start;
}

export async function orderOf(project: OpenProject, task: Task, folder: string, options: object): Promise<Order> {
  const choices = savedOptionsIn(options);
  const path = project.clone?.name ?? join(project.checkout.root, project.checkout.folder);
  const replayFile = choices.replayFile ?? task.replay_file;
  const replay = replayFile && isFile(replayFile) ? readText(replayFile, "replay file") : undefined;
  return { task, path, folder, base: await startingPoint(project, choices.base), choices, ...(replay && { replay }) };
}

/** A task's order, as this machine may follow it. */
export function orderForThisMachine(session: Session, run: RunState, order: Order): Order {
  return isOurs(session, run) ? order : withoutLocalSettings(session, order);
}

export function agentSelectionOf(
  session: Session,
  { task, choices, isPush, symbolEdit }: Order,
  cause: Cause,
): AgentSelection {
  if (isPush) return { agent: EXISTING_CHANGE_AGENT, gearbox: null, reviewer: null };
  if (symbolEdit) return { agent: SYMBOL_EDIT_AGENT, gearbox: null, reviewer: null };
  // A baseline is what the agent does alone.
  const isPlain = choices.mode === "baseline" && choices.challengerCommand === undefined;
  const options = isPlain ? { challenger: "none", ...choices } : choices;
  return selectAgents(session, task, cause === "remediation" ? { ...options, controller: "gearbox" } : options);
}

export async function contractOf(
  session: Session,
  project: OpenProject,
  { task, folder, base, choices, isMending, symbolEdit }: Order,
  selection: AgentSelection,
): Promise<Contract> {
  const overrides = choices.mode === "baseline" ? { ...choices, retryBudget: 1, remediate: false } : choices;
  const contract = await draftContract(session, project, {
    task,
    overrides,
    folder,
    base,
    ...selection,
    advisory: false,
  });
  // Its author had it checked, and did not ask for it to be merged.
  const delivery = isMending && contract.delivery === "auto-merge" ? "pull-request" : contract.delivery;
  const { repository } = project.checkout;
  const target = repository && !project.clone ? await startingBranch(repository, choices.base) : undefined;
  const targets = symbolEdit ? [symbolEdit.path] : contract.targets;
  return {
    ...contract,
    ...(task.isIntentAssumed && !choices.intent && { intent_is_assumed: true }),
    delivery,
    targets,
    target,
    repository: project.clone?.name ?? contract.repository,
  };
}

/**
 * For a task's next run, which keeps the target and the dependency of `run`. What lay beside a task file on another
 * machine is as that machine read it.
 */
export async function contractForNextRun(
  session: Session,
  project: OpenProject,
  run: RunState,
  order: Order,
  selection: AgentSelection,
): Promise<Contract> {
  const draft = await contractOf(session, project, order, selection);
  const { holdout, program_text, target, after } = run.contract;
  const contract = {
    ...draft,
    checks: withChecks(draft.checks, run.carried?.checks ?? []),
    target,
    after,
    ...(draft.forge && after?.branch && { forge: { ...draft.forge, branch: after.branch } }),
  };
  return isOurs(session, run) ? contract : { ...contract, holdout, program_text };
}

/** For a run that has started. It goes on under the isolation that its contract records, or not at all. */
export async function portsOfRun(outer: Session, run: RunState, order: Order | null): Promise<Ports> {
  const { contract, approval, delivery, attempts, runId } = run;
  const { isolated } = contract.environment;
  // A change that is approved or offered runs no more code, so a machine of any kind can go on with it.
  const runsCode = delivery === undefined && (approval === undefined || (await isJudgedAgain(outer, run)));
  if (
    runsCode &&
    !isolated &&
    !isOurs(outer, run) &&
    (outer.options.isolation ?? outer.config.isolation) === "required"
  )
    throw new UsageError(
      `run ${runId} began without isolation, which this machine requires`,
      `Start a new run of it with \`cbc release ${runId}\`.`,
    );
  const session = withTaskSettings(outer, { isolation: isolated && runsCode ? "required" : "off" });
  const project = await projectOfRun(session, run);
  const lack = project.clone && runsCode && (await missingSetupError(project, contract));
  if (lack) throw lack;
  const candidate = attempts.at(-1)?.candidate;
  if (project.origin && candidate) await requireCommit(project, run, candidate.commit);
  // A run with no order is past its last agent: it is here to be delivered.
  const agent = order
    ? agentsFor(session, project, order, selectionIn(contract)).agent
    : existingChangeAgent(contract.base);
  const ports = portsFor(session, project, contract, agent);
  // There is no sandbox, so the answer must stay the one that was given above.
  return runsCode ? ports : { ...ports, delivery: { ...ports.delivery, hasLostBase: async () => false } };
}

/** Whether an approved change must first be judged with more tests, or on another base. */
async function isJudgedAgain(session: Session, run: RunState): Promise<boolean> {
  const { contract, separated } = run;
  if (run.approval?.keep_tests) return true;
  if (contract.delivery === "none") return false;
  if (contract.base_has_uncommitted_work && !separated) return true;
  if (contract.forge) return false;
  const { objectStore, clone } = await projectOfRun(withTaskSettings(session, { isolation: "off" }), run);
  return deliveryTo(objectStore, clone !== undefined).hasLostBase(run);
}
