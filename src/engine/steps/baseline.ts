import { holdsOn } from "../../core/map/protection.js";
import type { RunState } from "../../core/run/run-state.js";
import { recordingObserver } from "../observer.js";
import type { StepContext } from "../ports.js";

export async function baseline({ contract }: RunState, context: StepContext): Promise<void> {
  const ratings = await context.rate(contract.targets);
  const holds = holdsOn(contract, await context.repository.files(contract.base), ratings);
  if (holds.length > 0) {
    return context.record(
      { type: "files_rated", attempt: 0, ratings },
      { type: "baseline_recorded", checks: [], findings: holds },
    );
  }
  const { checks = [], findings = [] } = await context.judge.checkBase({
    contract,
    observer: recordingObserver({ attempt: 0 }, context),
    signal: context.signal,
  });
  await context.record({ type: "baseline_recorded", checks, findings });
}
