import type { RunState } from "../../core/fold.js";
import { recordingObserver } from "../observer.js";
import type { StepContext } from "../ports.js";

export async function baseline({ contract }: RunState, context: StepContext): Promise<void> {
  const { checks = [], findings = [] } = await context.judge.survey({
    contract,
    observer: recordingObserver(0, context),
    signal: context.signal,
  });
  await context.record({ type: "baseline_recorded", checks, findings });
}
