import { availableParallelism } from "node:os";
import type { Check, Contract } from "../core/contract.js";
import type { CheckObserver } from "../core/ports/judge.js";
import { runnerNamed } from "../runners/registry.js";
import type { Inquiry } from "./check.js";

/** Work that was started before we knew that it would be needed. */
export interface Ahead<T> {
  result: Promise<T>;
  /** Resolves once nothing of it runs any more. */
  drop(): Promise<void>;
}

/** Whether a core is free beside the checks, and a second workspace costs no second build. */
export function leavesRoom({ checks, environment }: Contract): boolean {
  return (
    availableParallelism() > 1 &&
    environment.build === null &&
    checks.every(({ runner }) => runnerNamed(runner).isLight)
  );
}

/** Whether two runs of a check cannot meet: each has its own ports and its own /tmp, and they share no service. */
export function runsApart({ environment }: Contract, check: Check): boolean {
  return (
    (environment.isolated || environment.contree_image !== undefined) &&
    !environment.network &&
    check.services.length === 0
  );
}

/** Whether a second run of the check may go on beside the first. */
export function runsBeside(contract: Contract, check: Check): boolean {
  return leavesRoom(contract) && runsApart(contract, check);
}

export function ahead<I extends Inquiry, T>(inquiry: I, work: (inquiry: I) => Promise<T>): Ahead<T> {
  const dropped = new AbortController();
  const observer: CheckObserver = {
    started: (name, purpose) => inquiry.observer.started(name, purpose),
    // It did not run out of time, and the record must not say that it did.
    finished: (name, purpose, run, isDropped) =>
      inquiry.observer.finished(name, purpose, run, isDropped || dropped.signal.aborted),
  };
  const hearing = { contract: inquiry.contract, observer, signal: AbortSignal.any([inquiry.signal, dropped.signal]) };
  const result = work({ ...inquiry, ...hearing, bench: inquiry.bench.under(hearing) });
  const ended = Promise.allSettled([result]);
  return {
    result,
    async drop() {
      dropped.abort();
      await ended;
    },
  };
}
