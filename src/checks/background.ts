import { availableParallelism } from "node:os";
import type { Check, Contract } from "../core/contract.js";
import type { CheckObserver, JudgeRequest } from "../core/ports/judge.js";
import { runnerNamed } from "../runners/registry.js";
import type { CheckContext } from "./check.js";

/** Work that was started before we knew that it would be needed. */
export interface BackgroundWork<T> {
  result: Promise<T>;
  /** Resolves once nothing of it runs any more. */
  cancel(): Promise<void>;
}

/** How much of a check a run covers. */
export type Extent = "whole" | "part";

/** Whether there is a second core, and no build to repeat. */
function canUseSecondWorkspace({ environment }: Contract): boolean {
  return availableParallelism() > 1 && environment.build === null;
}

/** Whether a core is free beside the whole of the checks. */
export function hasSpareCore(contract: Contract): boolean {
  return canUseSecondWorkspace(contract) && contract.checks.every(({ runner }) => runnerNamed(runner).isLight);
}

/** Whether two runs of a check cannot meet: each has its own ports and its own /tmp, and they share no service. */
export function isIsolated({ environment }: Contract, check: Check): boolean {
  return (
    ((environment.isolated && !environment.shares_ports) || environment.contree_image !== undefined) &&
    !environment.network &&
    check.services.length === 0
  );
}

/** Whether a second run of the check may go on beside the first. A few files take about one core. */
export function canRunInParallel(contract: Contract, check: Check, extent: Extent): boolean {
  const { language, buildsPerWorkspace } = runnerNamed(check.runner);
  const isSmall = extent === "part" && language !== undefined && !buildsPerWorkspace;
  return (isSmall ? canUseSecondWorkspace(contract) : hasSpareCore(contract)) && isIsolated(contract, check);
}

export function inBackground<I extends CheckContext, T>(
  context: I,
  work: (context: I) => Promise<T>,
): BackgroundWork<T> {
  return cancellable(context, (own) => work({ ...context, ...own, executor: context.executor.with(own) }));
}

type Reporting = Pick<JudgeRequest, "observer" | "signal">;

export function cancellable<T>(given: Reporting, work: (own: Reporting) => Promise<T>): BackgroundWork<T> {
  const dropped = new AbortController();
  const observer: CheckObserver = {
    started: (name, purpose) => given.observer.started(name, purpose),
    // A run that we ended did not run out of time, and the record must not say that it did.
    finished: (summary, purpose, run) =>
      given.observer.finished(
        dropped.signal.aborted ? { ...summary, status: "skipped", tests: null } : summary,
        purpose,
        run,
      ),
  };
  const result = work({ observer, signal: AbortSignal.any([given.signal, dropped.signal]) });
  const ended = Promise.allSettled([result]);
  return {
    result,
    async cancel() {
      dropped.abort();
      await ended;
    },
  };
}
