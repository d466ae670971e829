// What every store keeps beside its events, and how it is asked for.
import { groupBy } from "../core/collections.js";
import type { LedgerEvent, TaskState } from "../core/ledger/events.js";
import {
  EMPTY_TALLY,
  eventIncrements,
  type Increment,
  type RunRow,
  rowIncrements,
  rowOf,
  type Tally,
} from "../core/ledger/run-row.js";
import type { RunFilter } from "../core/ports/store.js";
import { type RunState, runsUpTo } from "../core/run/run-state.js";

export interface Projection {
  /** All of the task's runs, oldest first. */
  rows: RunRow[];
  increments: Increment[];
}

/** What `news` change for a task whose last run is now `latest`, and whose stored rows are `old`. */
export function projectionOf(
  latest: RunState | null,
  old: readonly RunRow[],
  news: readonly LedgerEvent[],
): Projection {
  const rows = latest ? runsUpTo(latest).map(rowOf) : [];
  const increments = [
    ...news.flatMap(eventIncrements),
    ...old.flatMap((row) => rowIncrements(row, -1)),
    ...rows.flatMap((row) => rowIncrements(row)),
  ];
  return { rows, increments };
}

export type Condition = [test: string, value: string | number];

/** The SQL tests of a filter, each with a `?` for its value. `updatedAt` is the dialect's SQL for that field of a row. */
export function conditionsOf(
  { latest, verdict, cause, repository, behind, before }: RunFilter,
  state: TaskState | undefined,
  updatedAt: string,
): Condition[] {
  const all: [string, string | number | undefined][] = [
    ["latest = ?", latest ? 1 : undefined],
    ["state = ?", state],
    ["verdict = ?", verdict ?? undefined],
    ["cause = ?", cause],
    ["repository = ?", repository],
    [`${updatedAt} >= ?`, behind && `${behind.fromDay}T00:00:00.000Z`],
    [`${verdict === null ? "verdict IS NULL AND " : ""}seq < ?`, before ?? Number.MAX_SAFE_INTEGER],
  ];
  return all.filter((condition): condition is Condition => condition[1] !== undefined);
}

export interface DailyFigure {
  day: string;
  figure: string;
  amount: number;
}

export function talliesOf(figures: readonly DailyFigure[]): Map<string, Tally> {
  return new Map(
    [...groupBy(figures, ({ day }) => day)].map(([day, own]) => [
      day,
      { ...EMPTY_TALLY, ...Object.fromEntries(own.map(({ figure, amount }) => [figure, amount])) },
    ]),
  );
}
