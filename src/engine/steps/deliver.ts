import type { Candidate } from "../../core/ledger/events.js";
import type { RunState } from "../../core/run/run-state.js";
import type { StepContext } from "../ports.js";
import { separate } from "./separate.js";

export async function deliver(run: RunState, candidate: Candidate, context: StepContext): Promise<void> {
  if (await context.delivery.hasLostBase(run))
    return separate(run, run.attempts.at(-1)?.candidate ?? candidate, context);
  const { tree } = candidate;
  await context.record({ type: "delivery_started", tree });
  await context.record({ type: "change_delivered", tree, ...(await context.delivery.deliver(run, candidate)) });
}
