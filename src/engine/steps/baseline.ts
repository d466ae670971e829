import { holdsOn } from "../../core/map/protection.js";
import type { RunState } from "../../core/run/run-state.js";
import { recordingObserver } from "../observer.js";
import type { StepContext } from "../ports.js";

export async function baseline({ contract, baseline: begun }: RunState, context: StepContext): Promise<void> {
  const ratings = await context.rate(contract.targets);
  const holds = holdsOn(contract, await context.repository.files(contract.base), ratings);
  if (holds.length > 0) {
    return context.record(
      { type: "files_rated", attempt: 0, ratings },
      { type: "baseline_recorded", checks: [], findings: holds },
    );
  }
  const request = { contract, observer: recordingObserver({ attempt: 0 }, context), signal: context.signal };
  // The arms of a comparison must be told the same, and have the machine to themselves.
  const mayDefer = !begun && !contract.experiment;
  const { checks = [], findings = [], isPartial } = await context.judge.checkBase(request, { mayDefer });
  await context.record({ type: "baseline_recorded", checks, findings, ...(isPartial && { is_partial: true }) });
}
