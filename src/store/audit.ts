// Checks that what a database keeps beside the events, and answers queries from, follows from the events.
import { type ChainBreak, canonicalJson, firstBreak } from "../core/ledger/chain.js";
import type { LedgerEvent } from "../core/ledger/events.js";
import { changesRows, type RunRow, rowOf } from "../core/ledger/run-row.js";
import { apply } from "../core/run/fold.js";
import { type RunState, runsUpTo } from "../core/run/run-state.js";
import { sha256 } from "../system/files.js";
import { projectionOf } from "./projections.js";

/** Sums of fractions depend a little on their order. */
const TOLERANCE = 1e-6;

export const MISFILED = "it is filed under another place, task or run than its own";

export interface StoredTask {
  events: LedgerEvent[];
  /** A record for each run, oldest first. */
  stored: object[];
}

/** A database as of one moment. */
export interface Snapshot {
  /** Every task, and the queue's own events as one more. */
  tasks(): AsyncIterable<StoredTask>;
  /** What it would hold for these rows of one task. */
  recordsOf(rows: readonly RunRow[]): object[];
  /** The first run of a task that has no events. */
  strayRun(): Promise<{ seq: number } | undefined>;
  /** Named `FIGURE on DAY` or `STATE tasks`. */
  totals(): Promise<{ name: string; amount: number }[]>;
}

export async function wrongProjection(snapshot: Snapshot): Promise<ChainBreak | null> {
  let first: ChainBreak | null = null;
  const totals = new Map<string, number>();
  const add = (name: string, amount: number): void => void totals.set(name, (totals.get(name) ?? 0) + amount);

  for await (const task of snapshot.tasks()) {
    const possible = possibleRuns(task.events).map((run) => projectionOf(run, [], task.events));
    const fitting = possible.find(({ rows }) => canonicalJson(snapshot.recordsOf(rows)) === canonicalJson(task.stored));
    const broken = firstBreak(task.events, "task", sha256) ?? (fitting ? null : wrongRow(snapshot, task));
    if (broken && (!first || broken.seq < first.seq)) first = broken;

    for (const [day, figure, amount] of fitting?.increments ?? []) add(`${figure} on ${day}`, amount);
    const latest = fitting?.rows.at(-1);
    if (latest) add(`${latest.state} tasks`, 1);
  }
  if (first) return first;

  const stray = await snapshot.strayRun();
  if (stray) return { seq: stray.seq, problem: "the list of runs has one here that no event records" };

  for (const { name, amount } of await snapshot.totals()) add(name, -amount);
  const [name] = [...totals].find(([, difference]) => !(Math.abs(difference) < TOLERANCE)) ?? [];
  return name ? { seq: 1, problem: `the stored total of ${name} does not follow from the events` } : null;
}

/** A task's rows are not written again for the events of checks, so they may date from any of its last few. */
function possibleRuns(events: readonly LedgerEvent[]): (RunState | null)[] {
  const from = events.findLastIndex(changesRows);
  const possible: RunState[] = [];
  let run: RunState | null = null;
  for (const [index, event] of events.entries()) {
    run = apply(run, event);
    if (run && index >= from) possible.push(run);
  }
  return run ? possible : [null];
}

function wrongRow(snapshot: Snapshot, { events, stored }: StoredTask): ChainBreak {
  const latest = events.reduce(apply, null);
  const rows = latest ? runsUpTo(latest).map(rowOf) : [];
  const index = snapshot.recordsOf(rows).findIndex((own, at) => canonicalJson(own) !== canonicalJson(stored[at]));
  return {
    seq: rows[index]?.seq ?? events[0]?.seq ?? 1,
    problem: "the list of runs disagrees with the events of the run that starts here",
  };
}
