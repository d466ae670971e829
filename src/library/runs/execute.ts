import { randomBytes } from "node:crypto";
import transliterate from "@sindresorhus/transliterate";
import type { Task } from "../../config/task-file.js";
import { fallback } from "../../core/challenge/fallback.js";
import type { Contract } from "../../core/contract.js";
import { isStorageFault, LeaseLostError, messageOf, UsageError } from "../../core/errors.js";
import { canonicalJson } from "../../core/ledger/chain.js";
import type { Entry, Fact, FactOf, LedgerEvent } from "../../core/ledger/events.js";
import type { Lease } from "../../core/ports/store.js";
import { fold } from "../../core/run/fold.js";
import { needsPerson, type RunState } from "../../core/run/run-state.js";
import { redactFreeText } from "../../core/secrets/redact.js";
import { firstLine } from "../../core/text.js";
import { notify } from "../../delivery/notify.js";
import { type DriveOptions, drive } from "../../engine/drive.js";
import type { Ports } from "../../engine/ports.js";
import { sha256 } from "../../system/files.js";
import type { RunResult } from "../../views/result.js";
import { personIn } from "../session/person.js";
import type { Session } from "../session/session.js";
import { writeArtifacts } from "./artifacts.js";
import { freshLease, type HeldLease, withLease } from "./lease.js";
import { watchForStop } from "./stop-watch.js";

/** Builds a run's ports. The session's signal also aborts when a person stops the task. */
export type MakePorts = (session: Session) => Ports | Promise<Ports>;

export interface RunMode extends Pick<DriveOptions, "dispatch"> {
  /** Nobody waits for the result, so an interrupt puts the run back in the queue, and an error waits for a person. */
  unattended: boolean;
  /** Only a stop request that is recorded after this `seq` applies to the run. */
  since: number;
}

export function newRunId(): string {
  return randomBytes(5).toString("hex");
}

export function runStartedFact({ redact }: Session, contract: Contract, order?: string): FactOf<"run_started"> {
  const recorded = redactFreeText(contract, redact);
  return { type: "run_started", contract: recorded, contract_hash: sha256(canonicalJson(recorded)), order };
}

/** Records a new task with the first event of its first run. */
export async function createTask(
  session: Session,
  task: Task,
  firstFact: Entry & FactOf<"run_started" | "run_queued">,
  lease?: Omit<Lease, "task_id">,
): Promise<RunState> {
  const runId = firstFact.run_id ?? newRunId();
  const { title } = firstFact.contract;
  // The name goes into a branch's, so it is ASCII.
  const words = transliterate(title.normalize())
    .toLowerCase()
    .match(/[a-z0-9]+/g);
  const name = task.task_id ?? `${words?.slice(0, 5).join("-") ?? "task"}-${runId}`;
  const created: Fact = {
    type: "task_created",
    title,
    tags: task.tags,
    metadata: task.metadata,
    by: personIn(session.options).by,
  };
  return fold(emitEvents(session, await session.store.begin(name, runId, [created, firstFact], lease)));
}

/** Records a new task, and takes its run as far as it goes. */
export async function startRun(
  session: Session,
  task: Task,
  contract: Contract,
  makePorts: MakePorts,
  order?: string,
): Promise<RunResult> {
  const lease = freshLease();
  const run = await createTask(session, task, runStartedFact(session, contract, order), lease);
  return withLease(session.store, { ...lease, task_id: run.taskId }, (heldLease) =>
    driveRun(session, heldLease, makePorts, { unattended: false, since: run.last.seq }),
  );
}

/** Adds facts to the held task's run. */
export async function appendFacts(
  session: Session,
  heldLease: HeldLease,
  { runId }: RunState,
  ...facts: Entry[]
): Promise<LedgerEvent[]> {
  return emitEvents(
    session,
    await session.store.append({ task_id: heldLease.taskId, run_id: runId }, facts, heldLease.token),
  );
}

export function emitEvents({ options }: Session, events: LedgerEvent[]): LedgerEvent[] {
  for (const event of events) options.onEvent?.(event);
  return events;
}

/** The one way into the engine: takes the held task's last run as far as it goes, and never leaves it looking busy. */
export async function driveRun(
  session: Session,
  heldLease: HeldLease,
  makePorts: MakePorts,
  { unattended, since, dispatch }: RunMode,
): Promise<RunResult> {
  const { store, options } = session;
  const current = async (): Promise<RunState> => fold(await store.eventsOf(heldLease.taskId));
  const { runId, contract } = await current();
  const stop = contract.advisory ? null : watchForStop(store, heldLease.taskId, since);
  const signal = AbortSignal.any([
    heldLease.lost,
    ...[options.signal, stop?.signal].filter((own) => own !== undefined),
  ]);

  let ports: Ports | undefined;
  let failure: { error: unknown } | undefined;
  try {
    ports = await makePorts({ ...session, options: { ...options, signal } });
    await drive(await current(), ports, { token: heldLease.token, signal, onEvent: options.onEvent, dispatch });
  } catch (error) {
    // Nothing more can be recorded. The run stays as it is, for whoever takes it up.
    if (isStorageFault(error) || error instanceof LeaseLostError) throw error;
    if (!signal.aborted) failure = { error };
  } finally {
    stop?.end();
  }

  const run = await current();
  const suspension = stop?.suspension() ?? null;
  const failedToStart = failure && run.state === "queued" && !run.hasStarted;
  if (run.runId === runId && (run.state === "running" || failedToStart)) {
    const ending = failure ? afterFailure(run, failure.error, unattended) : afterInterrupt(run, suspension, unattended);
    await appendFacts(session, heldLease, run, ...withFallback(run, ending));
  }
  // A person who stopped the run needs no notification.
  if (!suspension) await notifyIfWaiting(session, heldLease, await current());
  const result = await writeArtifacts(session, heldLease.taskId, runId, ports?.repository);
  if (failure && !unattended) throw failure.error;
  return result;
}

/** A change that has come this far is not lost: a person can fix the cause, and go on. */
function hasAcceptedChange({ attempts, approval, contract }: RunState): boolean {
  const isAccepted = approval !== undefined || attempts.at(-1)?.verification?.status === "VERIFIED";
  return isAccepted && !contract.advisory && !contract.experiment;
}

function afterFailure(run: RunState, error: unknown, unattended: boolean): Fact {
  const reason = `${firstLine(messageOf(error), 500)}${error instanceof UsageError ? `. ${error.hint}` : ""}`;
  return unattended || hasAcceptedChange(run)
    ? { type: "run_suspended", state: "waiting_human", reason }
    : { type: "run_interrupted", reason };
}

function afterInterrupt(run: RunState, suspension: FactOf<"run_suspended"> | null, unattended: boolean): Fact {
  if (run.order !== null && (suspension || unattended))
    return suspension ?? { type: "run_suspended", state: "queued", reason: "its worker was shut down" };
  const reason = suspension?.reason ?? "interrupted";
  return hasAcceptedChange(run)
    ? { type: "run_suspended", state: "waiting_human", reason }
    : { type: "run_interrupted", reason, on_request: true };
}

/** A retry that is cut short must not take with it the verified change that a challenge sent back. */
function withFallback(run: RunState, ending: Fact): Fact[] {
  if (ending.type !== "run_interrupted" || run.contract.advisory || run.contract.experiment) return [ending];
  const decision = fallback(run, "its retry was cut short");
  return decision ? [decision, { type: "run_suspended", state: "waiting_human", reason: ending.reason }] : [ending];
}

/** Tells the operator's hooks, once for each wait. A crash in between tells them again. */
export async function notifyIfWaiting(session: Session, heldLease: HeldLease, run: RunState): Promise<void> {
  const { config, variables, home, options } = session;
  if (!needsPerson(run.state) || run.isNotified || !(config.notify.command ?? config.notify.webhook)) return;
  const problem = await notify(run, config.notify, variables, home);
  if (problem) options.onNotice?.(`The notification failed: ${session.redact(problem)}`);
  await appendFacts(session, heldLease, run, { type: "person_notified", problem });
}
