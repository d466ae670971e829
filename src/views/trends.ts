import { groupBy } from "../core/collections.js";
import type { ExperimentResults } from "../core/experiment.js";
import type { Tally } from "../core/ledger/run-row.js";
import { printable } from "../core/text.js";
import { bar, percent, table } from "./comparison.js";
import { dollars, minuteOf, type Paint, seconds } from "./style.js";

/** Oldest first. */
export interface Trends {
  days: (Tally & { day: string })[];
  comparisons: Pick<ExperimentResults, "id" | "suite" | "at" | "scripted" | "arms">[];
}

export function describeTrends({ days, comparisons }: Trends, paint: Paint): string {
  if (days.length === 0) return "Nothing has run in that time.\n";
  const daily = days.map(({ day, runs, judged, verified, unsafe_claims, tokens, cost_usd, seconds: total }) => [
    day,
    `${runs}`,
    judged > 0 ? `${bar(verified / judged, 10)} ${percent(verified / judged)}` : "",
    `${unsafe_claims}`,
    runs > 0 ? seconds(total / runs) : "",
    `${tokens}`,
    cost_usd > 0 ? dollars(cost_usd) : "none reported",
  ]);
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
