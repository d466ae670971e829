import type { Usage } from "../../../src/core/run/usage.js";
import type { CheckSummary } from "../../../src/core/verdict/verdict.js";
import { NONE_REPORTED } from "../../../src/views/figures.js";
import { capitalised } from "../../../src/views/style.js";

export const NONE = "–";

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

export const count = (value: number): string => value.toLocaleString("en");
export const tokens = (value: number): string => `${compact.format(value)} tokens`;
export const dollars = (value: number): string => (value > 0 && value < 0.005 ? "<$0.01" : `$${value.toFixed(2)}`);

export function duration(seconds: number): string {
  if (seconds < 59.95) return `${seconds.toFixed(1)} s`;
  const whole = Math.round(seconds);
  const minutes = Math.floor(whole / 60);
  return minutes < 60 ? `${minutes} min ${whole % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** Where an agent reports no cost, any tokens stand in. */
export function spending({ cost_usd, input_tokens, output_tokens }: Usage): string {
  if (cost_usd !== null) return dollars(cost_usd);
  return input_tokens + output_tokens > 0 ? tokens(input_tokens + output_tokens) : capitalised(NONE_REPORTED);
}

export const words = (name: string): string => name.replaceAll("_", " ");
export const lastName = (path: string): string => path.slice(path.lastIndexOf("/") + 1);

export function passedOf({ passed, failed, skipped }: NonNullable<CheckSummary["tests"]>): string {
  return `${count(passed)} of ${count(passed + failed + skipped)} pass`;
}
