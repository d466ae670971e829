import { groupBy } from "../core/collections.js";
import type { ExperimentResults } from "../core/experiment.js";
import { printable } from "../core/text.js";
import { bar, percent, table } from "./comparison.js";
import { type DayFigures, NONE_REPORTED, reportedCost, secondsPerRun, verifiedShare } from "./figures.js";
import { dollars, minuteOf, type Paint, seconds } from "./style.js";

/** Oldest first. */
export interface Trends {
  days: DayFigures[];
  comparisons: Pick<ExperimentResults, "id" | "suite" | "at" | "scripted" | "arms">[];
}

function cellsOf(figures: DayFigures): string[] {
  const [share, time, cost] = [verifiedShare(figures), secondsPerRun(figures), reportedCost(figures)];
  return [
    figures.day,
    `${figures.runs}`,
    share === null ? "" : `${bar(share, 10)} ${percent(share)}`,
    `${figures.unsafe_claims}`,
    time === null ? "" : seconds(time),
    figures.tokens > 0 ? `${figures.tokens}` : NONE_REPORTED,
    cost === null ? NONE_REPORTED : dollars(cost),
  ];
}

export function describeTrends({ days, comparisons }: Trends, paint: Paint): string {
  if (days.length === 0) return "Nothing has run in that time.\n";
  const daily = days.map(cellsOf);
  const suites = [...groupBy(comparisons, ({ suite }) => suite)].map(([suite, own]) => {
    const rows = own.map(({ at, arms, scripted }) => [
      minuteOf(at),
      printable(arms.map(({ name, verified }) => `${name} ${percent(verified.value)}`).join(", ")),
      scripted ? "scripted" : "",
    ]);
    return table([[printable(suite), "Verified", ""], ...rows], paint);
  });
  return `${[table([["Day (UTC)", "Runs", "Verified", "Unsafe claims", "Time a run", "Tokens", "Cost"], ...daily], paint), ...suites].join("\n\n")}\n`;
}
