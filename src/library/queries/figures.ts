import { groupBy, sum } from "../../core/collections.js";
import { DAY_MS, dayOf } from "../../core/days.js";
import { EMPTY_TALLY, totalOf } from "../../core/ledger/run-row.js";
import type { Store } from "../../core/ports/store.js";
import type { DayFigures, PeriodFigures } from "../../views/figures.js";
import { type Options, withSession } from "../session/session.js";

export interface Figures {
  /** Oldest first, and none left out. */
  days: DayFigures[];
  total: PeriodFigures;
}

/** The figures of each day from this one on, oldest first. A day on which nothing happened is absent. */
export async function dailyFigures(store: Store, fromDay: string): Promise<DayFigures[]> {
  const [tallies, unjudged] = await Promise.all([
    store.tallies(fromDay),
    store.listRuns({ verdict: null, behind: { figure: "seconds", fromDay }, limit: Number.MAX_SAFE_INTEGER }),
  ]);
  const unjudgedOn = groupBy(unjudged, ({ started_at }) => dayOf(started_at));
  return [...tallies].map(([day, tally]) => {
    const rest = tally.seconds - sum((unjudgedOn.get(day) ?? []).map(({ seconds }) => seconds));
    return { day, ...tally, judged_seconds: Math.max(0, Math.round(rest * 1000) / 1000) };
  });
}

/** The figures of the last `count` days in UTC, today included. */
export function figures(count: number, options: Options = {}): Promise<Figures> {
  const now = Date.now();
  const dayAgo = (ago: number): string => dayOf(now - ago * DAY_MS);
  return withSession(options, async ({ store }) => {
    const known = await dailyFigures(store, dayAgo(count - 1));
    const days = Array.from({ length: count }, (_, index) => dayAgo(count - 1 - index)).map(
      (day) => known.find((own) => own.day === day) ?? { day, ...EMPTY_TALLY, judged_seconds: 0 },
    );
    return { days, total: { ...totalOf(days), judged_seconds: sum(days.map((day) => day.judged_seconds)) } };
  });
}
