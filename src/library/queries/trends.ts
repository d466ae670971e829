import { DAY_MS, dayOf } from "../../core/days.js";
import type { Trends } from "../../views/trends.js";
import { benchmarks } from "../experiments/compare.js";
import { type Options, withSession } from "../session/session.js";

const DEFAULT_DAYS = 30;

/** How all runs have gone, day by day, and each suite's comparisons over time. */
export async function trends(options: Options & { days?: number } = {}): Promise<Trends> {
  const from = dayOf(Math.max(0, Date.now() - ((options.days ?? DEFAULT_DAYS) - 1) * DAY_MS));
  const tallies = await withSession(options, ({ store }) => store.tallies(from));
  const comparisons = (await benchmarks(options)).filter(({ at }) => at >= from).toReversed();
  return {
    days: [...tallies].map(([day, tally]) => ({ day, ...tally })),
    comparisons: comparisons.map(({ id, suite, at, scripted, arms }) => ({ id, suite, at, scripted, arms })),
  };
}
