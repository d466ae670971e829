import { z } from "zod";
import { sum } from "./collections.js";

/** A figure with its 95% interval. */
export const Estimate = z.strictObject({ value: z.number(), low: z.number(), high: z.number() });
export type Estimate = z.infer<typeof Estimate>;

export type Random = () => number;

const Z = 1.959964;
const RESAMPLES = 2000;

/** Mulberry32: the same seed gives the same numbers on any machine. */
export function seeded(seed: number): Random {
  let state = seed | 0;
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

export function shuffled<T>(items: readonly T[], random: Random): T[] {
  return items
    .map((item) => ({ item, rank: random() }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ item }) => item);
}

export function mean(values: readonly number[]): number {
  return sum(values) / values.length;
}

function rounded(value: number, low: number, high: number): Estimate {
  const round = (number: number): number => Math.round(number * 1e4) / 1e4 + 0;
  return { value: round(value), low: round(low), high: round(high) };
}

/** Wilson's interval, which stays honest at 0% and 100%. Each share is one independent observation. */
export function rateOf(shares: readonly number[]): Estimate {
  const [rate, count] = [mean(shares), shares.length];
  const scale = 1 + Z ** 2 / count;
  const centre = (rate + Z ** 2 / (2 * count)) / scale;
  const reach = (Z * Math.sqrt((rate * (1 - rate)) / count + Z ** 2 / (4 * count ** 2))) / scale;
  return rounded(rate, Math.max(0, centre - reach), Math.min(1, centre + reach));
}

/** The mean, with a percentile bootstrap. */
export function meanOf(values: readonly number[], random: Random): Estimate {
  const resample = (): number => mean(values.map(() => values[Math.floor(random() * values.length)] ?? 0));
  const means = Array.from({ length: RESAMPLES }, resample).sort((a, b) => a - b);
  return rounded(mean(values), means[RESAMPLES * 0.025] ?? 0, means[RESAMPLES * 0.975 - 1] ?? 0);
}

/** Of paired rates, by Agresti and Min: a bootstrap would be certain wherever a few pairs happen to agree. */
export function gainOf(differences: readonly number[]): Estimate {
  // Half an observation each of a win and a loss, and a whole one of a tie.
  const count = differences.length + 2;
  const centre = sum(differences) / count;
  const reach = Z * Math.sqrt(((sum(differences.map((one) => one ** 2)) + 1) / count - centre ** 2) / count);
  const gain = mean(differences);
  return rounded(gain, Math.max(-1, Math.min(gain, centre - reach)), Math.min(1, Math.max(gain, centre + reach)));
}
