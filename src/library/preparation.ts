// From an order to a contract, and to the ports that a run of it works through.

import { join } from "node:path";
import { existingChange } from "../agents/existing.js";
import type { Task } from "../config/task-file.js";
import type { Contract } from "../core/contract.js";
import type { Cause } from "../core/events.js";
import { EXISTING } from "../core/forge/leave.js";
import type { RunState } from "../core/run-state.js";
import type { Ports } from "../engine/ports.js";
import { requireRepository, resolveCommit } from "../system/checkout.js";
import { commitOfCheckout, type StartingPoint } from "../workspaces/starting-point.js";
import { type Crew, chooseCrew } from "./agent-choice.js";
import { draftContract } from "./contract.js";
import { staffFor } from "./crew.js";
import { choicesIn, type Order } from "./order.js";
import { reconfigured, type Session } from "./session.js";
import { openSite, portsFor, type Site } from "./site.js";

/** The named commit, or else the user's files as they are now. */
export async function startingPoint({ checkout, shadow }: Site, base: string | undefined): Promise<StartingPoint> {
  return base === undefined
    ? commitOfCheckout(shadow)
    : { commit: await resolveCommit(requireRepository(checkout), base), hasUncommittedWork: false };
}

export async function orderOf(site: Site, task: Task, folder: string, options: object): Promise<Order> {
  const choices = choicesIn(options);
  const path = join(site.checkout.root, site.checkout.folder);
  return { task, path, folder, base: await startingPoint(site, choices.base), choices };
}

export function crewOf(session: Session, { task, choices, isPush }: Order, cause: Cause): Crew {
  if (isPush) return { agent: EXISTING, gearbox: null, reviewer: null };
  return chooseCrew(session, task, cause === "remediation" ? { ...choices, controller: "gearbox" } : choices);
}

export function contractOf(
  session: Session,
  site: Site,
  { task, folder, base, choices }: Order,
  crew: Crew,
): Promise<Contract> {
  const overrides = choices.mode === "baseline" ? { ...choices, retryBudget: 1, remediate: false } : choices;
  return draftContract(session, site, { task, overrides, folder, base, ...crew, advisory: false });
}

/** For a run that has started. It goes on under the isolation that its contract records, or not at all. */
export async function portsOfRun(outer: Session, { contract }: RunState, order: Order | null): Promise<Ports> {
  const session = reconfigured(outer, { isolation: contract.environment.isolated ? "required" : "off" });
  const site = await openSite(session, contract.repository);
  // A run with no order is past its last agent: it is here to be delivered.
  const agent = order ? staffFor(session, site, order, contract).agent : existingChange(contract.base);
  return portsFor(session, site, contract, agent);
}
