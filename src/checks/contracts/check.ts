import { isCallable, type Located } from "../../core/behaviour/outline.js";
import { kindOf } from "../../core/file-kind.js";
import { type Evidence, isBlocked, mergeEvidence } from "../../core/verdict/verdict.js";
import { dialectOf } from "../../languages/registry.js";
import { byEnvironment } from "../behaviour/call-session.js";
import { affectedBy } from "../behaviour/changes.js";
import { OutlineCache } from "../behaviour/outline-cache.js";
import { changedIn } from "../behaviour/rules/plan.js";
import {
  type BuiltInCheck,
  type CheckContext,
  type CheckResult,
  type CheckStep,
  isRequired,
  type StepResult,
} from "../check.js";
import { checkConditions, hasConditions } from "./conditions.js";
import { CROSSHAIR, runCrossHair } from "./crosshair.js";

const check = "contracts";

/** Checks changed functions against their icontract and deal conditions. */
export const contracts: BuiltInCheck = { name: check, stage: "generated inputs", enabled: () => true, run };

async function run(context: CheckContext): Promise<CheckResult> {
  const { repository, contract, candidate } = context;
  const [old, now] = [new OutlineCache(repository, contract.base), new OutlineCache(repository, candidate.commit)];
  const changed: Located[] = [];
  for (const { path, old_path } of candidate.changes.filter((change) => kindOf(change.path) === "shipped")) {
    const [before, after] = await Promise.all([old.read(old_path ?? path), now.read(path)]);
    if (after) changed.push(...changedIn(before, after));
  }
  const affected = affectedBy(changed, now).filter(
    ({ path, definition }) => dialectOf(path)?.crossHairModule !== undefined && isCallable(definition),
  );
  const guarded = affected.filter((located) => hasConditions(located, now));

  const checkGuarded = async (): Promise<StepResult> => {
    const parts: Evidence[] = [];
    for (const [environment, own] of byEnvironment(context, guarded, ({ path }) => path))
      parts.push(await checkConditions(context, old, now, environment, own, check));
    const evidence = mergeEvidence(parts);
    const isIdle = guarded.length > 0 && evidence.findings.length === 0;
    const status = isBlocked(evidence) ? "failed" : isIdle ? "skipped" : "passed";
    return { ...evidence, status };
  };
  const purpose = "the changed functions";
  const steps: CheckStep[] = [];
  if (guarded.length > 0 || isRequired(contract, check)) steps.push({ purpose, run: checkGuarded });
  if (isRequired(contract, CROSSHAIR))
    steps.push({ name: CROSSHAIR, purpose, run: () => runCrossHair(context, affected) });
  return { steps };
}
