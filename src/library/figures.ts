import { sum } from "../core/collections.js";
import { dayOf, EMPTY_TALLY, Tally } from "../core/run-row.js";
import { type Options, withSession } from "./session.js";

export interface Figures {
  /** Oldest first, and none left out. */
  days: (Tally & { day: string })[];
  total: Tally;
}

const DAY_MS = 86_400_000;

/** The figures of the last `count` days in UTC, today included. */
export function figures(count: number, options: Options = {}): Promise<Figures> {
  const now = Date.now();
  const dayAgo = (ago: number): string => dayOf(new Date(now - ago * DAY_MS).toISOString());
  return withSession(options, async ({ store }) => {
    const tallies = await store.tallies(dayAgo(count - 1));
    const days = Array.from({ length: count }, (_, index) => dayAgo(count - 1 - index)).map((day) => ({
      day,
      ...(tallies.get(day) ?? EMPTY_TALLY),
    }));
    const totals = Tally.keyof().options.map((figure) => [figure, sum(days.map((day) => day[figure]))]);
    return { days, total: Object.fromEntries(totals) as Tally };
  });
}
