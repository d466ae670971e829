import type { Contract } from "../core/contract.js";
import type { Conclusion, Evidence } from "../core/verdict/verdict.js";
import type { CheckContext } from "./check.js";

/** Whether a built-in check must pass. A declared check of the same name takes its place. */
export function isRequired({ required_checks, checks }: Contract, name: string): boolean {
  return required_checks.includes(name) && !checks.some((check) => check.name === name);
}

/** Does the work of a built-in check, times it, and tells the observer when it starts and ends. */
export async function observedStep(
  { observer, signal }: Pick<CheckContext, "observer" | "signal">,
  name: string,
  purpose: string,
  work: () => Promise<Conclusion>,
): Promise<Evidence> {
  signal.throwIfAborted();
  await observer.started(name, purpose);
  const start = performance.now();
  const { status, log, ...evidence } = await work();
  const seconds = Math.round(performance.now() - start) / 1000;
  await observer.finished(name, purpose, {
    outcome:
      status === "timed_out" ? status : status === "not_run" || status === "skipped" ? "tool_missing" : "finished",
    tests: [
      {
        id: name,
        kind: "script",
        status: /failed|warned/.test(status) ? "failed" : "passed",
        file: null,
        titles: [name],
      },
    ],
    log,
    seconds,
    cached: false,
  });
  signal.throwIfAborted();
  return { ...evidence, checks: [{ name, status, duration_seconds: seconds, tests: null }] };
}

/** As `Promise.all`, but it rejects only once all have ended, so that nothing still runs or records after it. */
export async function allOf<T>(work: readonly Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}
