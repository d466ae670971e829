import { unique } from "../../../core/collections.js";
import { listed } from "../../../core/text.js";
import type { Finding } from "../../../core/verdict/finding.js";
import type { TestRun } from "../../../core/verdict/test-run.js";
import { type Evidence, mergeEvidence } from "../../../core/verdict/verdict.js";
import type { PassedCheck, TestsContext } from "../context.js";

/** Asks whether the checks' passes mean what they seem to. One that could not find out must not answer `clear`. */
export type Probe = (context: TestsContext, passes: readonly PassedCheck[]) => Promise<ProbeResult>;

export type ProbeResult = (
  | { kind: "clear" }
  | { kind: "found"; findings: Finding[] }
  | { kind: "inconclusive"; question: string; why: string }
) & {
  /** What else it learnt on the way, such as witnesses. */
  evidence?: Evidence;
};

export const CLEAR: ProbeResult = { kind: "clear" };

export function found(...findings: Finding[]): ProbeResult {
  return { kind: "found", findings };
}

/** For a probe that found nothing. It is clear only if there is no reason why it could not look. */
export function clearUnless(question: string, reasons: readonly string[]): ProbeResult {
  return reasons.length > 0 ? { kind: "inconclusive", question, why: unique(reasons).join("; ") } : CLEAR;
}

export function whyUnfinished({ outcome }: TestRun): string[] {
  if (outcome === "finished") return [];
  return [outcome === "timed_out" ? "the probe's run did not end in time" : "the probe's run could not start"];
}

export function evidenceOf(result: ProbeResult): Evidence {
  return mergeEvidence([
    result.kind === "found" ? { findings: result.findings } : {},
    result.kind === "inconclusive" ? { not_checked: [`${result.question}: ${result.why}.`] } : {},
    result.evidence ?? {},
  ]);
}

/** A probe that reads the changed code cannot clear a file in an unknown language, or one that is too large. */
export function unreadableCode({ code }: TestsContext["split"]): string[] {
  const paths = code
    .filter(({ change, after, isShipped }) => !after && change.status !== "deleted" && isShipped)
    .map(({ change }) => change.path);
  return paths.length > 0 ? [`the probes cannot read ${listed(paths)}`] : [];
}
