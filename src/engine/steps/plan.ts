import { unique } from "../../core/collections.js";
import { namesIn, planFor } from "../../core/run/plan.js";
import type { RunState } from "../../core/run/run-state.js";
import type { StepContext } from "../ports.js";

export async function plan({ contract, baseline }: RunState, { repository, record }: StepContext): Promise<void> {
  const [files, mentioning] = await Promise.all([
    repository.files(contract.base),
    repository.filesMentioning(contract.base, namesIn(contract.goal)),
  ]);
  const failing = unique(baseline?.findings.flatMap(({ path }) => path ?? []) ?? []);
  await record({ type: "plan_recorded", plan: planFor(contract, { files, mentioning, failing }) });
}
