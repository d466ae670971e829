// What `status` and `show` say beyond one task's own events.
import { looksLikeAddress } from "../../core/address.js";
import { touchedPaths } from "../../core/change.js";
import type { RunRow } from "../../core/ledger/run-row.js";
import type { MergeStatus, Overlap } from "../../core/merge/status.js";
import { fold } from "../../core/run/fold.js";
import type { RunState } from "../../core/run/run-state.js";
import { isFolder } from "../../system/files.js";
import { openCheckout } from "../../system/git/checkout.js";
import type { RunResult } from "../../views/result.js";
import type { StatusRow } from "../../views/status.js";
import type { Session } from "../session/session.js";
import { hasLiveChange, mergeStatuses, type StatusOf } from "./status.js";

/** A change is compared with those among so many of its repository's latest tasks. */
const MAX_COMPARED = 100;

/** As a task names it: an address, or the root of the checkout that a folder is in. */
export async function repositoryNamed(place: string): Promise<string> {
  return looksLikeAddress(place) && !isFolder(place) ? place : (await openCheckout(place)).root;
}

export async function describeTasks(session: Session, rows: readonly RunRow[]): Promise<StatusRow[]> {
  const runs = await runsOf(session, rows);
  const statusOf = mergeStatuses(session);
  return Promise.all(
    rows.map(async (row) => {
      const run = runs.find(({ taskId }) => taskId === row.task_id);
      if (!run) return { ...row, goal: row.title, merge: null, overlaps: [] };
      return {
        ...row,
        goal: run.contract.goal,
        merge: statusToShow(run, await statusOf(run)),
        overlaps: await overlapsOf(run, runs, statusOf),
      };
    }),
  );
}

/** The result, with what git says of its change now. */
export async function withMergeStatus(session: Session, run: RunState, result: RunResult): Promise<RunResult> {
  if (result.next_run_id !== null || !hasLiveChange(run) || result.changed_files.length === 0) return result;
  const statusOf = mergeStatuses(session);
  const merge = statusToShow(run, await statusOf(run));
  if (merge?.state === "merged")
    return {
      ...result,
      merge,
      controls: result.controls.filter((control) => control !== "revise" && control !== "rollback"),
    };
  const states = ["queued", "waiting_capacity", "waiting_human", "completed"] as const;
  const rows = await session.store.listRuns({
    latest: true,
    repository: result.repository,
    states,
    limit: MAX_COMPARED,
  });
  return { ...result, merge, overlaps: await overlapsOf(run, await runsOf(session, rows), statusOf) };
}

/** A change that is not accepted is never called ready, but a person should know if it conflicts or is there already. */
function statusToShow({ delivery }: RunState, status: MergeStatus | null): MergeStatus | null {
  return delivery || status?.commit || status?.state === "merged" || status?.state === "conflicting" ? status : null;
}

function runsOf({ store }: Session, rows: readonly RunRow[]): Promise<RunState[]> {
  return Promise.all(
    rows.filter(({ advisory }) => !advisory).map(async ({ task_id }) => fold(await store.eventsOf(task_id))),
  );
}

/** The other tasks whose changes touch a file that this one does, while neither is merged or builds on the other. */
async function overlapsOf(run: RunState, others: readonly RunState[], statusOf: StatusOf): Promise<Overlap[]> {
  const pathsOf = ({ attempts }: RunState): string[] => touchedPaths(attempts.at(-1)?.candidate?.changes ?? []);
  const isOpen = async (one: RunState): Promise<boolean> =>
    hasLiveChange(one) && one.state !== "failed" && (await statusOf(one))?.state !== "merged";
  const buildsOn = (later: RunState | undefined, earlier: RunState): boolean =>
    later !== undefined &&
    (later.taskId === earlier.taskId ||
      buildsOn(
        others.find(({ taskId }) => taskId === later.contract.after?.task_id),
        earlier,
      ));
  const own = new Set((await isOpen(run)) ? pathsOf(run) : []);
  const overlaps: Overlap[] = [];
  for (const other of others) {
    const files =
      other.contract.repository === run.contract.repository ? pathsOf(other).filter((path) => own.has(path)) : [];
    if (files.length > 0 && !buildsOn(run, other) && !buildsOn(other, run) && (await isOpen(other)))
      overlaps.push({ run_id: other.runId, task_id: other.taskId, files });
  }
  return overlaps;
}
