import { DAY_MS, dayOf } from "../../core/days.js";
import { EMPTY_TALLY, type Tally, totalOf } from "../../core/ledger/run-row.js";
import { type Options, withSession } from "../session/session.js";

export interface Figures {
  /** Oldest first, and none left out. */
  days: (Tally & { day: string })[];
  total: Tally;
}

/** The figures of the last `count` days in UTC, today included. */
export function figures(count: number, options: Options = {}): Promise<Figures> {
  const now = Date.now();
  const dayAgo = (ago: number): string => dayOf(now - ago * DAY_MS);
  return withSession(options, async ({ store }) => {
    const tallies = await store.tallies(dayAgo(count - 1));
    const days = Array.from({ length: count }, (_, index) => dayAgo(count - 1 - index)).map((day) => ({
      day,
      ...(tallies.get(day) ?? EMPTY_TALLY),
    }));
    return { days, total: totalOf(days) };
  });
}
