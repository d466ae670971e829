// What the tallies say to a person. The overview, `cbc status` and `cbc trends` all read them through this.
import type { Tally } from "../core/ledger/run-row.js";

export interface PeriodFigures extends Tally {
  /** The part of `seconds` that went to runs with a verdict. */
  judged_seconds: number;
}

export type DayFigures = PeriodFigures & { day: string };

export const NONE_REPORTED = "none reported";

/** Null where no agent reported a cost, which is not a cost of zero. */
export function reportedCost({ cost_usd, tokens, unpriced_tokens }: Tally): number | null {
  return cost_usd > 0 || (tokens > 0 && unpriced_tokens === 0) ? cost_usd : null;
}

export function verifiedShare({ verified, judged }: Tally): number | null {
  return judged > 0 ? verified / judged : null;
}

/** Of the runs with a verdict. One that is queued or half done would pull the mean down. */
export function secondsPerRun({ judged_seconds, judged }: PeriodFigures): number | null {
  return judged > 0 ? judged_seconds / judged : null;
}
