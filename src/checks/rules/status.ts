import { type Finding, isBlocking } from "../../core/verdict/finding.js";
import type { CheckSummary } from "../../core/verdict/verdict.js";

/** A finding that blocks a change without refuting it means that the check could not be done. */
export function statusOf(findings: readonly Finding[]): CheckSummary["status"] {
  if (findings.some(({ effect }) => effect === "falsifies")) return "failed";
  return findings.some(isBlocking) ? "not_run" : "passed";
}
