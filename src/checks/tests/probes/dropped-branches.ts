import { droppedBranches } from "../../../languages/syntax/dropped-branches.js";
import { unwrapped } from "../../../languages/syntax/expressions.js";
import type { TestsContext } from "../context.js";
import { branchesDropped } from "../rules/statements.js";
import { versionsOf } from "../watching.js";
import { CLEAR, found, type ProbeResult } from "./probe.js";

/** A test may reach the place of a deleted guard, and never have tried the case that it guarded. */
export async function probeDroppedBranches({ contract, split }: TestsContext): Promise<ProbeResult> {
  // A delete declares its removals, and a refactor answers for them in the behaviour diff.
  if (contract.intent !== "change" && contract.intent !== "fix") return CLEAR;
  const shipped = split.code.filter(({ isShipped }) => isShipped);
  const branches = droppedBranches(shipped.map(versionsOf)).flatMap((own, at) =>
    own.map(({ condition, owner, functionName }) => ({
      path: shipped[at]?.change.path ?? "",
      line: owner.line,
      functionName,
      condition: unwrapped(condition).text,
    })),
  );
  return branches.length > 0 ? found(...branchesDropped(branches)) : CLEAR;
}
