import { isCallable, type Located } from "../../core/behaviour/outline.js";
import { kindOf } from "../../core/file-kind.js";
import { blocks } from "../../core/verdict/finding.js";
import { type Evidence, mergeEvidence } from "../../core/verdict/verdict.js";
import { dialectOf } from "../../languages/registry.js";
import { byEnvironment } from "../behaviour/call-session.js";
import { affectedBy } from "../behaviour/changes.js";
import { OutlineCache } from "../behaviour/outline-cache.js";
import { changedIn } from "../behaviour/rules/plan.js";
import type { Inspection } from "../check.js";
import { isRequired, observedStep } from "../step.js";
import { checkConditions, hasConditions } from "./conditions.js";
import { crosshairCheck } from "./crosshair.js";
import { newSignatures, staleCalls } from "./signatures.js";

const check = "contracts";

/** Holds changed functions to their icontract and deal conditions, and their callers to their signatures. */
export const inspectContracts: Inspection = async (context) => {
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
  const stale = await staleCalls(now, newSignatures(old, changed), check);

  const parts: Evidence[] = [];
  if (guarded.length > 0 || stale.length > 0 || isRequired(contract, check)) {
    const part = await observedStep(context, check, "the changed functions", async () => {
      const tried: Evidence[] = [{ findings: stale }];
      for (const [environment, own] of byEnvironment(context, guarded, ({ path }) => path))
        tried.push(await checkConditions(context, old, now, environment, own, check));
      const evidence = mergeEvidence(tried);
      const isIdle = guarded.length > 0 && evidence.findings.length === 0;
      const status = evidence.findings.some(blocks)
        ? "failed"
        : stale.length > 0
          ? "warned"
          : isIdle
            ? "skipped"
            : "passed";
      return { ...evidence, status, log: evidence.findings.map(({ message }) => message).join("\n") };
    });
    parts.push(part);
  }
  if (isRequired(contract, "crosshair")) parts.push(await crosshairCheck(context, affected));
  return mergeEvidence(parts);
};
