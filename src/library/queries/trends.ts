import { DAY_MS, dayOf } from "../../core/days.js";
import type { Trends } from "../../views/trends.js";
import { type Options, withSession } from "../session/session.js";
import { comparisonsIn } from "./comparisons.js";
import { dailyFigures } from "./figures.js";

const DEFAULT_DAYS = 30;

/** How all runs have gone, day by day, and each suite's comparisons over time. */
export function trends(options: Options & { days?: number } = {}): Promise<Trends> {
  const from = dayOf(Math.max(0, Date.now() - ((options.days ?? DEFAULT_DAYS) - 1) * DAY_MS));
  return withSession(options, async ({ store }) => {
    const comparisons = await comparisonsIn(store, (events) => events.filter(({ at }) => at >= from));
    return {
      days: await dailyFigures(store, from),
      comparisons: comparisons.map(({ id, suite, at, scripted, arms }) => ({ id, suite, at, scripted, arms })),
    };
  });
}
