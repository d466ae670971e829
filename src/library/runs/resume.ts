// Goes on with a task from what the ledger holds of it, in any process.

import { resumptionOf } from "../../core/queue/queue.js";
import { fold } from "../../core/run/fold.js";
import type { RunState } from "../../core/run/run-state.js";
import type { Ports } from "../../engine/ports.js";
import type { RunResult } from "../../views/result.js";
import { type Choices, loadOrder, type Order, saveOrder, withDefaults } from "../contract/order.js";
import { taskHistory } from "../queries/history.js";
import { portsFor } from "../session/project.js";
import { reconfigured, type Session } from "../session/session.js";
import { lackOfSetup, projectOfRun } from "../team/clones.js";
import { isOurs } from "../team/origin.js";
import { staffFor } from "./agents.js";
import { publish } from "./artifacts.js";
import { type MakePorts, proceed, type RunMode, record, startOf } from "./execute.js";
import type { Hold } from "./lease.js";
import { agentSelectionOf, contractAgain, orderHere, portsOfRun } from "./preparation.js";

/** Starts or resumes the held task's last run. `defaults` are the worker's own flags. */
export async function takeUp(
  session: Session,
  hold: Hold,
  manner: RunMode,
  defaults: Choices = {},
): Promise<RunResult> {
  const run = fold(await taskHistory(session, hold.taskId));
  if (run.hasStarted && ["running", "queued", "waiting_capacity"].includes(run.state))
    await record(session, hold, run, ...resumptionOf(run));
  return goOn(session, hold, manner, defaults);
}

/** The same, for a run that needs no resuming: it was just approved, say. */
export async function goOn(outer: Session, hold: Hold, manner: RunMode, defaults: Choices = {}): Promise<RunResult> {
  const run = fold(await taskHistory(outer, hold.taskId));
  if (run.order === null && run.state !== "running") return publish(outer, run.taskId, run.runId);
  const [session, equip] = await underOwnSettings(outer, hold, run, defaults).catch(
    // `proceed` puts a failure on the run's record.
    (error: unknown): [Session, MakePorts] => [outer, () => Promise.reject(error)],
  );
  return proceed(session, hold, equip, manner);
}

/** A task keeps the config file that it was given, unless this process was given one. */
async function underOwnSettings(
  outer: Session,
  hold: Hold,
  run: RunState,
  defaults: Choices,
): Promise<[Session, MakePorts]> {
  if (run.order === null) return [outer, (session) => portsOfRun(session, run, null)];
  const given = await loadOrder(outer, run.order);
  if (run.cause === "rebase") given.base = { commit: run.contract.base, hasUncommittedWork: false };
  const order = withDefaults(orderHere(outer, run, given), defaults);
  // The paths in a stored order are those of the machine that it was given on.
  const { config: _config, isolation: _isolation, replayFile: _replayFile, ...portable } = defaults;
  const kept = isOurs(outer, run) ? order : withDefaults(given, portable);
  const { config, isolation } = order.choices;
  const isNew = run.state === "queued" && !run.hasStarted;
  return [
    reconfigured(outer, { config, isolation }),
    (session) => (isNew ? begin(session, hold, run, order, kept) : portsOfRun(session, run, order)),
  ];
}

/** The contract is drafted anew, so that it is the worker's agents, limits and isolation that it records. */
async function begin(session: Session, hold: Hold, run: RunState, order: Order, kept: Order): Promise<Ports> {
  const project = await projectOfRun(session, run, order.path);
  const crew = agentSelectionOf(session, order, run.cause);
  const staff = staffFor(session, project, order, crew);
  staff.checkAll();
  const contract = await contractAgain(session, project, run, order, crew);
  const lack = project.clone && (await lackOfSetup(project, contract));
  if (lack) throw lack;
  await record(session, hold, run, startOf(session, contract, await saveOrder(session, kept)));
  return portsFor(session, project, contract, staff.agent);
}
