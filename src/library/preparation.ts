// From an order to a contract, and to the ports that a run of it works through.

import { join } from "node:path";
import { existingChange } from "../agents/existing.js";
import type { Task } from "../config/task-file.js";
import type { Contract } from "../core/contract.js";
import { UsageError } from "../core/errors.js";
import type { Cause } from "../core/events.js";
import { EXISTING } from "../core/forge/leave.js";
import type { RunState } from "../core/run-state.js";
import type { Ports } from "../engine/ports.js";
import { findCommit, requireRepository, resolveCommit } from "../system/checkout.js";
import { readIfPresent } from "../system/files.js";
import { commitOfCheckout, type StartingPoint } from "../workspaces/starting-point.js";
import { type Crew, chooseCrew } from "./agent-choice.js";
import { lackOfSetup, requireCommit, siteOfRun } from "./clones.js";
import { draftContract } from "./contract.js";
import { staffFor } from "./crew.js";
import { choicesIn, naturalised, type Order } from "./order.js";
import { isOurs } from "./origin.js";
import { reconfigured, type Session } from "./session.js";
import { portsFor, type Site } from "./site.js";

/** The named commit, or else the user's files as they are now; in a clone, the remote's default branch. */
export async function startingPoint(
  { checkout, shadow, clone }: Site,
  base: string | undefined,
): Promise<StartingPoint> {
  if (clone) {
    await clone.fetch();
    const repository = requireRepository(checkout);
    // A clone's own branch stays where it was when the clone was made.
    const tip = await findCommit(repository, `refs/remotes/${clone.remote}/${base ?? "HEAD"}`);
    return { commit: tip ?? (await resolveCommit(repository, base ?? "HEAD")), hasUncommittedWork: false };
  }
  return base === undefined
    ? commitOfCheckout(shadow)
    : { commit: await resolveCommit(requireRepository(checkout), base), hasUncommittedWork: false };
}

export async function orderOf(site: Site, task: Task, folder: string, options: object): Promise<Order> {
  const choices = choicesIn(options);
  const path = site.clone?.name ?? join(site.checkout.root, site.checkout.folder);
  const replayFile = choices.replayFile ?? task.replay_file;
  const replay = (replayFile && readIfPresent(replayFile)) || undefined;
  return { task, path, folder, base: await startingPoint(site, choices.base), choices, ...(replay && { replay }) };
}

/** A task's order, as this machine may follow it. */
export function orderHere(session: Session, run: RunState, order: Order): Order {
  return isOurs(session, run) ? order : naturalised(session, order);
}

export function crewOf(session: Session, { task, choices, isPush }: Order, cause: Cause): Crew {
  if (isPush) return { agent: EXISTING, gearbox: null, reviewer: null };
  return chooseCrew(session, task, cause === "remediation" ? { ...choices, controller: "gearbox" } : choices);
}

export async function contractOf(
  session: Session,
  site: Site,
  { task, folder, base, choices, isMending }: Order,
  crew: Crew,
): Promise<Contract> {
  const overrides = choices.mode === "baseline" ? { ...choices, retryBudget: 1, remediate: false } : choices;
  const contract = await draftContract(session, site, { task, overrides, folder, base, ...crew, advisory: false });
  // Its author had it checked, and did not ask for it to be merged.
  const delivery = isMending && contract.delivery === "auto-merge" ? "pull-request" : contract.delivery;
  return { ...contract, delivery, repository: site.clone?.name ?? contract.repository };
}

/** For a task's next run. What lay beside a task file on another machine is as that machine read it. */
export async function contractAgain(
  session: Session,
  site: Site,
  run: RunState,
  order: Order,
  crew: Crew,
): Promise<Contract> {
  const contract = await contractOf(session, site, order, crew);
  const { holdout, program_text } = run.contract;
  return isOurs(session, run) ? contract : { ...contract, holdout, program_text };
}

/** For a run that has started. It goes on under the isolation that its contract records, or not at all. */
export async function portsOfRun(outer: Session, run: RunState, order: Order | null): Promise<Ports> {
  const { contract, approval, delivery, attempts, runId } = run;
  const { isolated } = contract.environment;
  // A change that is approved or offered runs no more code, so a machine of any kind can go on with it.
  const runsCode = approval === undefined && delivery === undefined;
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
  const session = reconfigured(outer, { isolation: isolated && runsCode ? "required" : "off" });
  const site = await siteOfRun(session, run);
  const lack = site.clone && runsCode && (await lackOfSetup(site, contract));
  if (lack) throw lack;
  const candidate = attempts.at(-1)?.candidate;
  if (site.origin && candidate) await requireCommit(site, run, candidate.commit);
  // A run with no order is past its last agent: it is here to be delivered.
  const agent = order ? staffFor(session, site, order, contract).agent : existingChange(contract.base);
  return portsFor(session, site, contract, agent);
}
