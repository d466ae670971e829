// Goes on with a task from what the ledger holds of it, in any process.

import { awaitsEarlier } from "../../core/queue/dependency.js";
import { resumptionOf } from "../../core/queue/queue.js";
import { fold } from "../../core/run/fold.js";
import type { RunState } from "../../core/run/run-state.js";
import type { Ports } from "../../engine/ports.js";
import type { RunResult } from "../../views/result.js";
import { selectionIn } from "../contract/agent-choice.js";
import { loadOrder, type Order, type SavedOptions, saveOrder, withDefaults } from "../contract/order.js";
import { latestRunOf } from "../queries/history.js";
import { measureBase } from "../scan/coverage.js";
import { portsFor } from "../session/project.js";
import { type Session, withTaskSettings } from "../session/session.js";
import { missingSetupError, projectOfRun } from "../team/clones.js";
import { isOurs } from "../team/origin.js";
import { agentsFor } from "./agents.js";
import { writeArtifacts } from "./artifacts.js";
import { followEarlier } from "./earlier-task.js";
import { appendFacts, driveRun, type MakePorts, type RunMode, runStartedFact } from "./execute.js";
import type { HeldLease } from "./lease.js";
import { agentSelectionOf, contractForNextRun, orderForThisMachine, portsOfRun } from "./preparation.js";

/** Starts or resumes the held task's last run. `defaults` are the worker's own flags. */
export async function resumeRun(
  session: Session,
  hold: HeldLease,
  mode: RunMode,
  defaults: SavedOptions = {},
): Promise<RunResult> {
  const run = await latestRunOf(session, hold.taskId);
  if (run.hasStarted && ["running", "queued", "waiting_capacity"].includes(run.state))
    await appendFacts(session, hold, run, ...resumptionOf(run));
  return continueRun(session, hold, mode, defaults);
}

/** The same, for a run that needs no resuming: it was just approved, say. */
export async function continueRun(
  outer: Session,
  hold: HeldLease,
  mode: RunMode,
  defaults: SavedOptions = {},
): Promise<RunResult> {
  const prepared = await prepare(outer, hold, defaults).catch(
    // `driveRun` puts a failure on the run's record.
    (error: unknown): [Session, MakePorts] => [outer, () => Promise.reject(error)],
  );
  if (!prepared) return writeArtifacts(outer, hold.taskId, (await latestRunOf(outer, hold.taskId)).runId);
  const [session, makePorts] = prepared;
  const result = await driveRun(session, hold, makePorts, mode);
  // The engine knows of one task only, and so stops before it delivers one that builds on another.
  const run = fold(await outer.store.eventsOf(hold.taskId));
  return awaitsEarlier(run) && !outer.options.signal?.aborted ? resumeRun(outer, hold, mode, defaults) : result;
}

/** Null where there is nothing to do. */
async function prepare(outer: Session, hold: HeldLease, defaults: SavedOptions): Promise<[Session, MakePorts] | null> {
  const { run, base } = (await followEarlier(outer, hold)) ?? {};
  if (!run || (run.order === null && run.state !== "running")) return null;
  return sessionAndPortsFor(outer, hold, run, defaults, base ?? (run.carried && run.contract.base));
}

/** A task keeps the config file that it was given, unless this process was given one. `base` replaces its order's. */
async function sessionAndPortsFor(
  outer: Session,
  hold: HeldLease,
  run: RunState,
  defaults: SavedOptions,
  base: string | undefined,
): Promise<[Session, MakePorts]> {
  if (run.order === null) return [outer, (session) => portsOfRun(session, run, null)];
  const given = await loadOrder(outer, run.order);
  if (base !== undefined && given.base.commit !== base) given.base = { commit: base, hasUncommittedWork: false };
  const order = withDefaults(orderForThisMachine(outer, run, given), defaults);
  // The paths in a stored order are those of the machine that it was given on.
  const { config: _config, isolation: _isolation, replayFile: _replayFile, ...portable } = defaults;
  const kept = isOurs(outer, run) ? order : withDefaults(given, portable);
  const { config, isolation } = order.choices;
  const isNew = run.state === "queued" && !run.hasStarted;
  return [
    withTaskSettings(outer, { config, isolation }),
    (session) => (isNew ? startQueuedRun(session, hold, run, order, kept) : portsOfRun(session, run, order)),
  ];
}

/** The contract is drafted anew, so that it is the worker's agents, limits and isolation that it records. */
async function startQueuedRun(
  session: Session,
  hold: HeldLease,
  run: RunState,
  order: Order,
  kept: Order,
): Promise<Ports> {
  const project = await projectOfRun(session, run, order.path);
  // It calls no agent, so this machine needs none.
  const isRestore = run.cause === "restore";
  const selection = isRestore ? selectionIn(run.contract) : agentSelectionOf(session, order, run.cause);
  const agents = agentsFor(session, project, order, selection);
  if (!isRestore) agents.checkAll();
  const contract = await contractForNextRun(session, project, run, order, selection);
  const lack = project.clone && (await missingSetupError(project, contract));
  if (lack) throw lack;
  if (order.symbolEdit) await measureBase(session, project, contract);
  await appendFacts(session, hold, run, runStartedFact(session, contract, await saveOrder(session, kept)));
  return portsFor(session, project, contract, agents.agent);
}
