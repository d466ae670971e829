import type { Inspection } from "../check.js";
import { isRequired, observedStep } from "../step.js";
import { byHome } from "./call-session.js";
import { survey } from "./changes.js";
import { compare } from "./compare.js";
import { Progress } from "./rules/progress.js";
import { BEHAVIOUR, conclude } from "./rules/report.js";

/** Calls the old and the new version of what changed with the same inputs. */
export const inspectBehaviour: Inspection = async (inquiry) => {
  const { contract, candidate } = inquiry;
  const mustBeSame = isRequired(contract, BEHAVIOUR);
  if (!mustBeSame && !contract.probing.behaviour) return {};
  return observedStep(inquiry, BEHAVIOUR, "old and new code on the same inputs", async () => {
    const found = await survey(inquiry);
    const progress = new Progress(found.plan, found.changedLines, found.now.outlines);
    for (const [home, targets] of byHome(inquiry, found.plan.targets, ({ now }) => now.path))
      await compare(inquiry, found, home, targets, progress);
    return conclude(progress, { foreign: found.foreign, changes: candidate.changes, isRequired: mustBeSame });
  });
};
