// Goes on with a task from what the ledger holds of it, in any process.
import { fold } from "../core/fold.js";
import { resumptionOf } from "../core/queue.js";
import type { RunState } from "../core/run-state.js";
import type { Ports } from "../engine/ports.js";
import type { RunResult } from "../views/result.js";
import { publish } from "./artifacts.js";
import { type Manner, proceed, record, startOf } from "./conduct.js";
import { staffFor } from "./crew.js";
import { taskHistory } from "./history.js";
import type { Hold } from "./lease.js";
import { type Choices, loadOrder, type Order, saveOrder, withDefaults } from "./order.js";
import { contractOf, crewOf, portsOfRun } from "./preparation.js";
import { reconfigured, type Session } from "./session.js";
import { openSite, portsFor } from "./site.js";

/** Starts or resumes the held task's last run. `defaults` are the worker's own flags. */
export async function takeUp(session: Session, hold: Hold, manner: Manner, defaults: Choices = {}): Promise<RunResult> {
  const run = fold(await session.store.eventsOf(hold.taskId));
  if (run.hasStarted && ["running", "queued", "waiting_capacity"].includes(run.state))
    await record(session, hold, run, ...resumptionOf(run));
  return goOn(session, hold, manner, defaults);
}

/** The same, for a run that needs no resuming: it was just approved, say. */
export async function goOn(outer: Session, hold: Hold, manner: Manner, defaults: Choices = {}): Promise<RunResult> {
  const run = fold(await outer.store.eventsOf(hold.taskId));
  if (run.order === null && run.state !== "running") return publish(outer, run.taskId, run.runId);

  let session = outer;
  let ordered: () => Order | null;
  try {
    await taskHistory(outer, hold.taskId);
    const order = run.order === null ? null : withDefaults(await loadOrder(outer, run.order), defaults);
    const { config = outer.options.config, isolation } = order?.choices ?? {};
    session = reconfigured(outer, { config: outer.options.config ?? config, isolation });
    ordered = () => order;
  } catch (error) {
    // It is thrown again where a failure is put on the run's record.
    ordered = () => {
      throw error;
    };
  }
  return proceed(session, hold, (own) => equip(own, hold, run, ordered()), manner);
}

async function equip(session: Session, hold: Hold, run: RunState, order: Order | null): Promise<Ports> {
  if (run.hasStarted || run.state !== "queued" || !order) return portsOfRun(session, run, order);
  const site = await openSite(session, order.path);
  const crew = crewOf(session, order, run.cause);
  const staff = staffFor(session, site, order, crew);
  staff.checkAll();
  const contract = await contractOf(session, site, order, crew);
  await record(session, hold, run, startOf(session, contract, await saveOrder(session, order)));
  return portsFor(session, site, contract, staff.agent);
}
