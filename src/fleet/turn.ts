import { LeaseLostError } from "../core/errors.js";
import type { RunRow } from "../core/ledger/run-row.js";
import type { Lease } from "../core/ports/store.js";
import { needsPerson } from "../core/run/run-state.js";
import { savedOptionsIn } from "../library/contract/order.js";
import { latestRow } from "../library/queries/task-rows.js";
import { isDue, type WorkOptions, workOn } from "../library/queue/queue.js";
import type { RunMode } from "../library/runs/execute.js";
import { claimOver } from "../library/runs/lease.js";
import type { Session } from "../library/session/session.js";
import { takesTask } from "../library/team/origin.js";
import type { TaskStatus, WorkerTurn } from "./protocol.js";

/** Takes the task as far as it goes on this machine. The session's signal hands it back. */
export async function takeTurn(
  session: Session & { options: WorkOptions },
  turn: WorkerTurn,
  dispatch: RunMode["dispatch"],
): Promise<TaskStatus> {
  const { store, options } = session;
  if (options.signal?.aborted) return { is: "ready" };
  if (!(await takesTask(session, turn.taskId))) return { is: "deferred" };
  const since = await store.head();
  const claimed = await claimOver(store, turn.taskId, tokenOf(turn), (lease) => isEarlier(lease, turn));
  if (!claimed) return { is: "deferred" };

  const { lease, wasLeft } = claimed;
  const hasWork = await isDue(store, turn.taskId, wasLeft);
  try {
    if (hasWork) {
      const result = await workOn(session, lease, { unattended: true, since, dispatch }, savedOptionsIn(options));
      options.onResult?.(result);
    } else await store.release(lease);
  } catch (error) {
    if (!(error instanceof LeaseLostError)) throw error;
    options.onNotice?.(`Let go: ${error.message}.`);
    return { is: "deferred" };
  }
  return taskStatusOf(await latestRow(store, turn.taskId), hasWork, Date.now());
}

function tokenOf({ series, number }: WorkerTurn): string {
  return `${series}/${number}`;
}

/** A workflow begins a turn only when it has given the last one up, so that one's lease need not be waited out. */
export function isEarlier({ token }: Pick<Lease, "token">, turn: WorkerTurn): boolean {
  const [series, number] = token.split("/");
  return series === turn.series && Number(number) < turn.number;
}

export function taskStatusOf(
  row: Pick<RunRow, "state" | "resumes_at"> | undefined,
  hadWork: boolean,
  nowMs: number,
): TaskStatus {
  if (!row || ["completed", "failed", "cancelled"].includes(row.state)) return { is: "over" };
  if (needsPerson(row.state)) return { is: "waiting", forMs: null };
  const forMs = Date.parse(row.resumes_at ?? "") - nowMs;
  if (forMs > 0) return { is: "waiting", forMs };
  return { is: hadWork ? "ready" : "deferred" };
}
