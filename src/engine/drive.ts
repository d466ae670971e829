import { dayOf } from "../core/days.js";
import { LeaseLostError } from "../core/errors.js";
import type { LedgerEvent } from "../core/ledger/events.js";
import { EMPTY_TALLY } from "../core/ledger/run-row.js";
import { apply } from "../core/run/fold.js";
import { type DailySpending, hasDailyLimit } from "../core/run/limits.js";
import { next } from "../core/run/next.js";
import type { RunState } from "../core/run/run-state.js";
import { keyOf, type Step } from "../core/run/step.js";
import type { Ports, StepContext } from "./ports.js";
import { RunningSteps } from "./running-steps.js";
import { author } from "./steps/author.js";
import { baseline } from "./steps/baseline.js";
import { commit } from "./steps/commit.js";
import { consult } from "./steps/consult.js";
import { deliver } from "./steps/deliver.js";
import { forge } from "./steps/forge.js";
import { judge } from "./steps/judge.js";
import { keepChallenge } from "./steps/keep-challenge.js";
import { plan } from "./steps/plan.js";
import { runChallenge, sortChallenge } from "./steps/run-challenge.js";
import { separate } from "./steps/separate.js";
import { writeChallenge } from "./steps/write-challenge.js";

export interface DriveOptions {
  /** Of the lease under which the events are written. */
  token: string;
  /** Aborting ends every step, and leaves the run where its events have it. */
  signal: AbortSignal;
  /** Hears of each event once it is in the ledger. */
  onEvent?: (event: LedgerEvent) => void;
  /** Lets a scheduler decide when each step runs. It must settle as `perform` does, or reject once the signal aborts. */
  dispatch?: (step: Step, perform: () => Promise<void>, signal: AbortSignal) => Promise<void>;
}

/** Takes a run from wherever its events leave it to where it ends or must wait. */
export async function drive(start: RunState, ports: Ports, options: DriveOptions): Promise<RunState> {
  const { token, signal, onEvent, dispatch = (_, performNow) => performNow() } = options;
  let run = start;
  let writing: Promise<void> = Promise.resolve();
  // One write at a time, so that the state follows the ledger's order. After one has failed, none goes through.
  const record: StepContext["record"] = (...facts) =>
    (writing = writing.then(async () => {
      for (const event of await ports.store.append({ task_id: start.taskId, run_id: start.runId }, facts, token)) {
        run = apply(run, event) ?? run;
        onEvent?.(event);
      }
    }));
  const assertLeaseHeld = async (): Promise<void> => {
    if (!(await ports.store.leases()).some((lease) => lease.token === token)) throw new LeaseLostError(start.taskId);
  };

  const running = new RunningSteps(signal);
  try {
    while (!signal.aborted) {
      const today = await spentToday(run, ports);
      const wanted = new Map(next(run, today).map((step) => [keyOf(step), step]));
      // An aborted step may still record events, so choose the steps again afterwards.
      if (await running.abortAllExcept(wanted)) continue;
      if (wanted.size === 0) break;
      for (const [key, step] of wanted)
        running.start(key, (own) =>
          dispatch(step, () => perform(step, run, { ...ports, signal: own, record, assertLeaseHeld }), own),
        );
      await running.waitForAny();
    }
  } finally {
    await running.abortAllExcept(new Map());
  }
  // An aborted step's errors are ignored, so a lost lease would otherwise go unnoticed.
  if (signal.aborted) await assertLeaseHeld();
  return run;
}

async function spentToday({ contract }: RunState, { store }: Ports): Promise<DailySpending | null> {
  if (!hasDailyLimit(contract.budget)) return null;
  const day = dayOf(Date.now());
  return { day, ...((await store.tallies(day)).get(day) ?? EMPTY_TALLY) };
}

async function perform(step: Step, run: RunState, context: StepContext): Promise<void> {
  switch (step.kind) {
    case "baseline":
      return baseline(run, context);
    case "plan":
      return plan(run, context);
    case "author":
      return author(run, step, context);
    case "commit":
      return commit(run, step, context);
    case "judge":
      return judge(run, step, context);
    case "write_challenge":
      return writeChallenge(run, step, context);
    case "sort_challenge":
      return sortChallenge(run, context);
    case "run_challenge":
      return runChallenge(run, step, context);
    case "keep_challenge":
      return keepChallenge(run, step, context);
    case "review":
    case "diagnose":
      return consult(run, step, context);
    case "separate":
      return separate(run, step.candidate, context);
    case "deliver":
      return deliver(run, step.candidate, context);
    case "forge":
      return forge(run, step, context);
    case "record":
      return context.record(...step.facts);
  }
}
