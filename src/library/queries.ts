import { readFileSync } from "node:fs";
import { type ChainBreak, firstBreak } from "../core/chain.js";
import { UsageError } from "../core/errors.js";
import type { LedgerEvent } from "../core/events.js";
import { fold } from "../core/fold.js";
import type { RunRow } from "../core/ports/store.js";
import { listed } from "../core/text.js";
import { isFile, sha256 } from "../system/files.js";
import { type RunResult, resultOf } from "../views/result.js";
import { artifactsOf } from "./conduct.js";
import { type Options, type Session, withSession } from "./session.js";

const PAGE = 1000;

/** The events of the run that an id names: a run's or a task's, or the start of one. They are checked on the way. */
export async function historyOf({ store }: Session, id: string): Promise<LedgerEvent[]> {
  const [first, ...others] = id === "" ? [] : await store.findRuns(id, 5);
  if (!first) throw new UsageError(`no run or task has the id "${id}"`, "`cbc status` lists the latest ones.");
  if (others.length > 0 && first.run_id !== id && first.task_id !== id) {
    throw new UsageError(
      `"${id}" fits more than one run`,
      `Type more of it: ${listed([first, ...others].map(({ run_id, task_id }) => `${run_id} (${task_id})`))}.`,
    );
  }
  const history = await store.eventsOf(first.run_id);
  const broken = firstBreak(history, "task", sha256);
  if (broken)
    throw new UsageError(
      `the record of run ${first.run_id} was altered at event ${broken.seq}: ${broken.problem}`,
      "Restore the store from a backup, or run the task again.",
    );
  return history;
}

/** Where a run stands, as its ledger has it. */
export function show(id: string, options: Options = {}): Promise<RunResult> {
  return withSession(options, async (session) => {
    const run = fold(await historyOf(session, id));
    return resultOf(run, artifactsOf(session, run.runId));
  });
}

export interface Log {
  title: string;
  text: string;
}

/** What the agent and each check printed in a run's last attempt. */
export function logs(id: string, options: Options = {}): Promise<Log[]> {
  return withSession(options, async (session) => {
    const history = await historyOf(session, id);
    const last = fold(history).attempts.at(-1)?.number ?? 0;
    const blobs = history.flatMap((event) => {
      if (event.type === "agent_finished" && event.attempt === last)
        return [{ title: "the agent", blob: event.transcript }];
      return event.type === "check_finished" && event.attempt === last
        ? [{ title: `${event.name}, ${event.purpose}`, blob: event.log }]
        : [];
    });
    const all = await Promise.all(
      blobs.map(async ({ title, blob }) => ({ title, text: await session.store.getBlob(blob) })),
    );
    return all.filter(({ text }) => text !== "");
  });
}

/** The patch of a run's last candidate, relative to the repository's root. */
export function diff(id: string, options: Options = {}): Promise<Buffer> {
  return withSession(options, async (session) => {
    const history = await historyOf(session, id);
    const { patch } = artifactsOf(session, fold(history).runId);
    if (isFile(patch)) return readFileSync(patch);
    const committed = history.findLast((event) => event.type === "candidate_committed");
    return Buffer.from(committed ? await session.store.getBlob(committed.patch) : "");
  });
}

/** The latest runs, newest first. */
export function runs(options: Options & { limit?: number } = {}): Promise<RunRow[]> {
  return withSession(options, ({ store }) => store.findRuns("", options.limit ?? 20));
}

/** A page of the ledger: the events whose `seq` is above `after`, oldest first. */
export function events(after = 0, options: Options & { limit?: number } = {}): Promise<LedgerEvent[]> {
  return withSession(options, ({ store }) => store.eventsAfter(after, options.limit ?? PAGE));
}

export interface LedgerReport {
  intact: boolean;
  events: number;
  first_break: ChainBreak | null;
}

/** Checks that every event in the store matches its hash and follows the one before it. */
export function verifyLedger(options: Options = {}): Promise<LedgerReport> {
  return withSession(options, async ({ store }) => {
    let count = 0;
    let last: LedgerEvent | undefined;
    for (;;) {
      const page = await store.eventsAfter(last?.seq ?? 0, PAGE);
      const broken = firstBreak(page, "ledger", sha256, last?.hash);
      count += page.length;
      last = page.at(-1);
      if (broken || !last) return { intact: !broken, events: count, first_break: broken };
    }
  });
}
