import { capabilityGap } from "../capabilities.js";
import { type BuiltInCheck, type CheckContext, isRequired, type StepResult } from "../check.js";
import { byEnvironment } from "./call-session.js";
import { readChanges } from "./changes.js";
import { compareTargets } from "./compare.js";
import { DiffProgress } from "./rules/progress.js";
import { BEHAVIOUR, hasRunWholeChange, reportDiff } from "./rules/report.js";

/** Calls the old and the new version of what changed with the same inputs. */
export const behaviour: BuiltInCheck = {
  name: BEHAVIOUR,
  stage: "generated inputs",
  enabled: (contract) => isRequired(contract, BEHAVIOUR) || contract.probing.behaviour,
  run: async (context) => ({ steps: [{ purpose: "old and new code on the same inputs", run: () => diff(context) }] }),
  supersedes: (evidence) => (hasRunWholeChange(evidence) ? ["statement-not-run"] : []),
};

async function diff(context: CheckContext): Promise<StepResult> {
  const changes = await readChanges(context);
  const progress = new DiffProgress(changes.plan, changes.changedLines, changes.now.outlines);
  for (const [environment, targets] of byEnvironment(context, changes.plan.targets, ({ now }) => now.path))
    await compareTargets(context, changes, environment, targets, progress);
  return reportDiff(progress, {
    languageGaps: capabilityGap("behaviour", changes.unsupported),
    changes: context.candidate.changes,
    isRequired: isRequired(context.contract, BEHAVIOUR),
  });
}
