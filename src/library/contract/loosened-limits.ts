import { readOperatorConfig } from "../../config/operator-config.js";
import type { Overrides } from "../../core/options.js";
import type { Session } from "../session/session.js";

const BUDGET_FLAGS = [
  ["retryBudget", "attempts"],
  ["maxSecondsPerAttempt", "seconds_per_attempt"],
  ["maxSeconds", "seconds"],
  ["maxCostUsd", "cost_usd"],
  ["maxTokens", "tokens"],
] as const;

/** A notice for each of the operator's limits that a flag replaces for this run, or that `--config` fails to loosen. */
export function loosenedLimits({ config, options, variables }: Session, flags: Overrides): string[] {
  const notices: string[] = [];
  if (options.config !== undefined) readOperatorConfig(options.config, variables, (notice) => notices.push(notice));
  const replaced = BUDGET_FLAGS.flatMap(([flag, key]) =>
    (flags[flag] ?? 0) > (config.budget[key] ?? Number.POSITIVE_INFINITY) ? `budget.${key}: ${config.budget[key]}` : [],
  );
  if (config.isolation === "required" && (options.isolation ?? "required") !== "required")
    replaced.push("isolation: required");
  if (flags.checks?.length && config.checks.length > 0) replaced.push("checks");
  return [...notices, ...replaced.map((limit) => `For this run, a flag replaces your config's \`${limit}\`.`)];
}
