import type { Conclusion } from "../../core/behaviour/report.js";
import { finding } from "../../core/finding.js";
import { SetupError } from "../../core/ports/workspace.js";
import type { Evidence } from "../../core/verdict.js";
import type { Inquiry } from "../inquiry.js";

/** Does the work of a built-in check, tells the observer, and gives its conclusion as evidence. */
export async function observed(
  { observer }: Inquiry,
  name: string,
  purpose: string,
  work: () => Promise<Conclusion>,
): Promise<Evidence> {
  const start = performance.now();
  await observer.started(name, purpose);
  const { status, log, ...evidence } = await work().catch((error: unknown): Conclusion => {
    if (!(error instanceof SetupError)) throw error;
    return {
      status: "not_run",
      log: error.log,
      findings: [finding("setup-failed", error.message, { check: name, detail: error.log })],
    };
  });
  const seconds = Math.round(performance.now() - start) / 1000;
  await observer.finished(name, purpose, {
    outcome: status === "passed" || status === "failed" ? "finished" : "setup_failed",
    tests: status === "failed" ? [{ id: name, kind: "script", status, file: null, titles: [] }] : [],
    log,
    seconds,
    cached: false,
  });
  return { ...evidence, checks: [{ name, status, duration_seconds: seconds, tests: null }] };
}
