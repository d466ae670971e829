import type { Candidate } from "../../core/events.js";
import type { RunState } from "../../core/fold.js";
import type { StepContext } from "../ports.js";

export async function deliver(run: RunState, candidate: Candidate, context: StepContext): Promise<void> {
  const { tree } = candidate;
  await context.record({ type: "delivery_started", tree });
  try {
    await context.record({ type: "change_delivered", tree, ...(await context.deliver(run, candidate)) });
  } catch (error) {
    // The change is not lost: a person can mend the cause and approve it again.
    await context.record({ type: "run_settled", state: "waiting_human" });
    throw error;
  }
}
