import { z } from "zod";
import { DEFAULT_THRESHOLDS, type Thresholds } from "../core/verdict/zone.js";
import { percent } from "./analysis-config.js";
import { count, numeric } from "./fields.js";

const commits = numeric(z.int().min(0));

export const Zones = z
  .strictObject({
    green_complexity: count,
    green_coverage: percent,
    green_commits: commits,
    red_complexity: count,
    red_coverage: percent,
    red_commits: commits,
    max_complexity: count,
    churn_days: count,
  })
  .partial();

/** Which of two values puts more files in a redder zone. */
export const STRICTER_THRESHOLD: Record<keyof Thresholds, (...values: number[]) => number> = {
  green_complexity: Math.min,
  green_coverage: Math.max,
  green_commits: Math.min,
  red_complexity: Math.min,
  red_coverage: Math.max,
  red_commits: Math.min,
  max_complexity: Math.min,
  churn_days: Math.max,
};

/** A repository sets its own thresholds, but can only tighten one that the operator has set. */
export function thresholdsFrom(operator: Partial<Thresholds>, repository: Partial<Thresholds> = {}): Thresholds {
  const thresholds = { ...DEFAULT_THRESHOLDS };
  for (const key of Object.keys(thresholds) as (keyof Thresholds)[]) {
    const given = [operator[key], repository[key]].filter((value) => value !== undefined);
    if (given.length > 0) thresholds[key] = STRICTER_THRESHOLD[key](...given);
  }
  return thresholds;
}
