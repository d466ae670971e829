// Goes on with a task from what the ledger holds of it, in any process.
import { fold } from "../core/fold.js";
import { resumptionOf } from "../core/queue.js";
import type { RunState } from "../core/run-state.js";
import type { Ports } from "../engine/ports.js";
import type { RunResult } from "../views/result.js";
import { publish } from "./artifacts.js";
import { lackOfSetup, siteOfRun } from "./clones.js";
import { type Equip, type Manner, proceed, record, startOf } from "./conduct.js";
import { staffFor } from "./crew.js";
import { taskHistory } from "./history.js";
import type { Hold } from "./lease.js";
import { type Choices, loadOrder, type Order, saveOrder, withDefaults } from "./order.js";
import { isOurs } from "./origin.js";
import { contractAgain, crewOf, orderHere, portsOfRun } from "./preparation.js";
import { reconfigured, type Session } from "./session.js";
import { portsFor } from "./site.js";

/** Starts or resumes the held task's last run. `defaults` are the worker's own flags. */
export async function takeUp(session: Session, hold: Hold, manner: Manner, defaults: Choices = {}): Promise<RunResult> {
  const run = fold(await taskHistory(session, hold.taskId));
  if (run.hasStarted && ["running", "queued", "waiting_capacity"].includes(run.state))
    await record(session, hold, run, ...resumptionOf(run));
  return goOn(session, hold, manner, defaults);
}

/** The same, for a run that needs no resuming: it was just approved, say. */
export async function goOn(outer: Session, hold: Hold, manner: Manner, defaults: Choices = {}): Promise<RunResult> {
  const run = fold(await taskHistory(outer, hold.taskId));
  if (run.order === null && run.state !== "running") return publish(outer, run.taskId, run.runId);
  const [session, equip] = await underOwnSettings(outer, hold, run, defaults).catch(
    // `proceed` puts a failure on the run's record.
    (error: unknown): [Session, Equip] => [outer, () => Promise.reject(error)],
  );
  return proceed(session, hold, equip, manner);
}

/** A task keeps the config file that it was given, unless this process was given one. */
async function underOwnSettings(
  outer: Session,
  hold: Hold,
  run: RunState,
  defaults: Choices,
): Promise<[Session, Equip]> {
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
    reconfigured(outer, { config: outer.options.config ?? config, isolation }),
    (session) => (isNew ? begin(session, hold, run, order, kept) : portsOfRun(session, run, order)),
  ];
}

/** The contract is drafted anew, so that it is the worker's agents, limits and isolation that it records. */
async function begin(session: Session, hold: Hold, run: RunState, order: Order, kept: Order): Promise<Ports> {
  const site = await siteOfRun(session, run, order.path);
  const crew = crewOf(session, order, run.cause);
  const staff = staffFor(session, site, order, crew);
  staff.checkAll();
  const contract = await contractAgain(session, site, run, order, crew);
  const lack = site.clone && (await lackOfSetup(site, contract));
  if (lack) throw lack;
  await record(session, hold, run, startOf(session, contract, await saveOrder(session, kept)));
  return portsFor(session, site, contract, staff.agent);
}
