import { dayOf } from "../../core/days.js";
import type { LedgerEvent, TaskState } from "../../core/ledger/events.js";
import { EMPTY_TALLY, type RunRow } from "../../core/ledger/run-row.js";
import type { RunFilter } from "../../core/ports/store.js";
import { fold } from "../../core/run/fold.js";
import { describeCheckRun } from "../../views/check-outcome.js";
import { type RunResult, resultOf } from "../../views/result.js";
import type { Status } from "../../views/status.js";
import { describeTasks, repositoryNamed, withMergeStatus } from "../merge/overview.js";
import { queueState } from "../queue/queue.js";
import { artifactsOf } from "../runs/artifacts.js";
import { type Options, withSession } from "../session/session.js";
import { abandonedTasks } from "./abandoned.js";
import { findRun, historyOf, historyUpTo, taskHistory } from "./history.js";

const PAGE = 1000;
const DEFAULT_LIMIT = 20;

/** Where a run stands, as its ledger has it. */
export function show(id: string, options: Options = {}): Promise<RunResult> {
  return withSession(options, async (session) => {
    const { task_id, run_id } = await findRun(session, id);
    const history = await taskHistory(session, task_id);
    const run = fold(historyUpTo(history, run_id));
    return withMergeStatus(session, run, resultOf(run, artifactsOf(session, run_id), fold(history)));
  });
}

export interface Log {
  title: string;
  text: string;
}

/** What the agents and each check printed in a run's last attempt. */
export function logs(id: string, options: Options = {}): Promise<Log[]> {
  return withSession(options, async (session) => {
    const { store } = session;
    const history = await historyOf(session, id);
    const { runId, attempts, contract, challenge } = fold(history);
    const last = attempts.at(-1)?.number ?? 0;
    const blobs = history.flatMap((event) => {
      if (event.run_id !== runId || !("attempt" in event) || event.attempt !== last) return [];
      const lane = contract.gearbox && "lane" in event ? `candidate ${event.lane}: ` : "";
      if ("transcript" in event)
        return [{ title: `${lane}the ${"reviewer" in event ? "reviewer" : "agent"}`, blob: event.transcript }];
      return "log" in event ? [{ title: lane + describeCheckRun(event), blob: event.log }] : [];
    });
    const { transcript } = challenge.written ?? {};
    if (transcript) blobs.push({ title: "the challenger", blob: transcript });
    const all = await Promise.all(
      blobs.map(async ({ title, blob }) => ({
        title,
        text:
          (await store.blobSize(blob)) === null
            ? "[This log is no longer kept.]"
            : session.redact(await store.getBlob(blob)),
      })),
    );
    return all.filter(({ text }) => text !== "");
  });
}

export type ListOptions = Options & Partial<RunFilter>;

/** The latest runs, newest first. For the next page, give the last one's `seq` as `before`. */
export function runs(options: ListOptions = {}): Promise<RunRow[]> {
  return withSession(options, ({ store }) => store.listRuns({ ...options, limit: options.limit ?? DEFAULT_LIMIT }));
}

const NOT_OVER: readonly TaskState[] = ["running", "queued", "waiting_capacity", "waiting_human", "quarantined"];
const STATUS_LIMIT = 50;

/** The queue, and each task by its latest run. */
export function status(
  options: Options & Pick<Partial<RunFilter>, "limit" | "states" | "repository"> = {},
): Promise<Status> {
  return withSession(options, async (session) => {
    const { store } = session;
    const { limit = STATUS_LIMIT, states } = options;
    const repository = options.repository && (await repositoryNamed(options.repository));
    const filters = [states, ...(states || options.limit ? [] : NOT_OVER.map((state) => [state]))];
    const found = await Promise.all(
      filters.map((own) => store.listRuns({ latest: true, states: own, repository, limit })),
    );
    const tasks = [...new Map(found.flat().map((row) => [row.seq, row])).values()].sort((a, b) => b.seq - a.seq);
    const day = dayOf(Date.now());
    return {
      queue: await queueState(store),
      counts: await store.countTasks(),
      today: (await store.tallies(day)).get(day) ?? EMPTY_TALLY,
      tasks: await describeTasks(session, tasks),
      ...(repository && { repository }),
      abandoned: await abandonedTasks(store),
    };
  });
}

/** A page of the ledger: the events whose `seq` is above `after`, oldest first. */
export function events(after = 0, options: Options & { limit?: number } = {}): Promise<LedgerEvent[]> {
  return withSession(options, ({ store }) => store.eventsAfter(after, options.limit ?? PAGE));
}
