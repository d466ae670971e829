import type { Inspection } from "../check.js";
import { isRequired, observedStep } from "../step.js";
import { byEnvironment } from "./call-session.js";
import { readChanges } from "./changes.js";
import { compareTargets } from "./compare.js";
import { DiffProgress } from "./rules/progress.js";
import { BEHAVIOUR, reportDiff } from "./rules/report.js";

/** Calls the old and the new version of what changed with the same inputs. */
export const inspectBehaviour: Inspection = async (context) => {
  const { contract, candidate } = context;
  const mustBeSame = isRequired(contract, BEHAVIOUR);
  if (!mustBeSame && !contract.probing.behaviour) return {};
  return observedStep(context, BEHAVIOUR, "old and new code on the same inputs", async () => {
    const found = await readChanges(context);
    const progress = new DiffProgress(found.plan, found.changedLines, found.now.outlines);
    for (const [environment, targets] of byEnvironment(context, found.plan.targets, ({ now }) => now.path))
      await compareTargets(context, found, environment, targets, progress);
    return reportDiff(progress, { foreign: found.foreign, changes: candidate.changes, isRequired: mustBeSame });
  });
};
