import { NotFoundError, UsageError } from "../../core/errors.js";
import { firstBreak } from "../../core/ledger/chain.js";
import type { LedgerEvent } from "../../core/ledger/events.js";
import type { RunRow } from "../../core/ledger/run-row.js";
import { fold } from "../../core/run/fold.js";
import type { RunState } from "../../core/run/run-state.js";
import { listed } from "../../core/text.js";
import { sha256 } from "../../system/files.js";
import type { Session } from "../session/session.js";

/** The run that an id names: a run's own, or a task's for its latest run, or the start of either. */
export async function findRun({ store }: Session, id: string): Promise<RunRow> {
  const [first, ...others] = id === "" ? [] : await store.findRuns(id, 20);
  if (!first) throw new NotFoundError(`no run or task has the id "${id}"`, "`cbc status` lists the latest ones.");
  const isOneTask = others.every(({ task_id }) => task_id === first.task_id && task_id.startsWith(id));
  if (isOneTask || first.run_id === id || first.task_id === id) return first;
  throw new UsageError(
    `"${id}" fits more than one run`,
    `Type more of it: ${listed([first, ...others].map(({ run_id, task_id }) => `${run_id} (${task_id})`))}.`,
  );
}

/** All of a task's events. They are checked on the way. */
export async function taskHistory({ store }: Session, taskId: string): Promise<LedgerEvent[]> {
  const history = await store.eventsOf(taskId);
  const problem = alterationIn(history, taskId);
  if (problem) throw new UsageError(problem, "Restore the store from a backup, or run the task again.");
  return history;
}

/** Null if a task's events are as they were written. */
export function alterationIn(history: readonly LedgerEvent[], taskId: string): string | null {
  const broken = firstBreak(history, "task", sha256);
  return broken && `the record of the task ${taskId} was altered at event ${broken.seq}: ${broken.problem}`;
}

export async function latestRunOf(session: Session, taskId: string): Promise<RunState> {
  return fold(await taskHistory(session, taskId));
}

/** A task's events as far as the end of one of its runs, which is then the one that `fold` gives. */
export function historyUpTo(events: readonly LedgerEvent[], runId: string): LedgerEvent[] {
  return events.slice(0, events.findLastIndex(({ run_id }) => run_id === runId) + 1);
}

export async function historyOf(session: Session, id: string): Promise<LedgerEvent[]> {
  const { task_id, run_id } = await findRun(session, id);
  return historyUpTo(await taskHistory(session, task_id), run_id);
}
