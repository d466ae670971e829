import type { LedgerEvent } from "../core/events.js";
import { fold, type RunState } from "../core/fold.js";
import { next, type Step } from "../core/next.js";
import type { Ports, StepContext } from "./ports.js";
import { author } from "./steps/author.js";
import { baseline } from "./steps/baseline.js";
import { deliver } from "./steps/deliver.js";
import { judge } from "./steps/judge.js";
import { plan } from "./steps/plan.js";

export interface Driving {
  signal?: AbortSignal;
  /** Hears of each event once it is in the ledger. */
  onEvent?: (event: LedgerEvent) => void;
}

/** Takes a run from wherever its events leave it to where it ends or must wait. */
export async function drive(
  history: readonly LedgerEvent[],
  ports: Ports,
  { signal = new AbortController().signal, onEvent }: Driving,
): Promise<LedgerEvent[]> {
  const events = [...history];
  const { taskId, runId } = fold(events);
  const record: StepContext["record"] = async (...facts) => {
    const written = await ports.store.append({ task_id: taskId, run_id: runId }, facts);
    events.push(...written);
    for (const event of written) onEvent?.(event);
  };

  for (;;) {
    const run = fold(events);
    const step = next(run);
    if (step.kind === "rest") return events;
    try {
      signal.throwIfAborted();
      await perform(step, run, { ...ports, signal, record });
    } catch (error) {
      if (!signal.aborted) throw error;
      await record({ type: "run_interrupted", reason: `interrupted at the ${step.kind} step` });
    }
  }
}

function perform(step: Exclude<Step, { kind: "rest" }>, run: RunState, context: StepContext): Promise<void> {
  switch (step.kind) {
    case "baseline":
      return baseline(run, context);
    case "plan":
      return plan(run, context);
    case "author":
      return author(run, step.attempt, step.parent, context);
    case "judge":
      return judge(run, step.attempt, step.candidate, context);
    case "deliver":
      return deliver(run, step.candidate, context);
    case "record":
      return context.record(step.fact);
  }
}
