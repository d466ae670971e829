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

/** A repository sets its own thresholds, but can only tighten one that the operator has set. */
export function thresholdsFrom(operator: Partial<Thresholds>, repository: Partial<Thresholds> = {}): Thresholds {
  const thresholds = { ...DEFAULT_THRESHOLDS };
  for (const key of Object.keys(thresholds) as (keyof Thresholds)[]) {
    const given = [operator[key], repository[key]].filter((value) => value !== undefined);
    const stricter = /coverage|days/.test(key) ? Math.max : Math.min;
    if (given.length > 0) thresholds[key] = stricter(...given);
  }
  return thresholds;
}
