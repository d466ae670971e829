import { LeaseLostError } from "../core/errors.js";
import type { Lease } from "../core/ports/store.js";
import type { RunRow } from "../core/run-row.js";
import { needsPerson } from "../core/run-state.js";
import type { Manner } from "../library/conduct.js";
import { claimOver } from "../library/lease.js";
import { choicesIn } from "../library/order.js";
import { takesTask } from "../library/origin.js";
import { isDue, type WorkOptions, workOn } from "../library/queue.js";
import type { Session } from "../library/session.js";
import { latestRow } from "../library/task-rows.js";
import type { Standing, Turn } from "./protocol.js";

/** Takes the task as far as it goes on this machine. The session's signal hands it back. */
export async function takeTurn(
  session: Session & { options: WorkOptions },
  turn: Turn,
  dispatch: Manner["dispatch"],
): Promise<Standing> {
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
      const result = await workOn(session, lease, { unattended: true, since, dispatch }, choicesIn(options));
      options.onResult?.(result);
    } else await store.release(lease);
  } catch (error) {
    if (!(error instanceof LeaseLostError)) throw error;
    options.onNotice?.(`Let go: ${error.message}.`);
    return { is: "deferred" };
  }
  return standingOf(await latestRow(store, turn.taskId), hasWork, Date.now());
}

function tokenOf({ series, number }: Turn): string {
  return `${series}/${number}`;
}

/** A workflow begins a turn only when it has given the last one up, so that one's lease need not be waited out. */
export function isEarlier({ token }: Pick<Lease, "token">, turn: Turn): boolean {
  const [series, number] = token.split("/");
  return series === turn.series && Number(number) < turn.number;
}

export function standingOf(
  row: Pick<RunRow, "state" | "resumes_at"> | undefined,
  hadWork: boolean,
  nowMs: number,
): Standing {
  if (!row || ["completed", "failed", "cancelled"].includes(row.state)) return { is: "over" };
  if (needsPerson(row.state)) return { is: "waiting", forMs: null };
  const forMs = Date.parse(row.resumes_at ?? "") - nowMs;
  if (forMs > 0) return { is: "waiting", forMs };
  return { is: hadWork ? "ready" : "deferred" };
}
