import type { OperatorConfig } from "../../config/operator-config.js";
import type { FoundConfig, ProjectConfig } from "../../config/project-config.js";
import type { Task } from "../../config/task-file.js";
import type { Challenger } from "../../core/challenge/facts.js";
import type { Budget } from "../../core/contract.js";
import type { Overrides } from "../../core/options.js";

const DEFAULTS = { attempts: 3, secondsPerAttempt: 3600, secondsPerCheck: 900, challengeSeconds: 600, challengeUsd: 2 };
/** So that a limit in dollars also binds an agent that reports no cost, where the operator has set none in tokens. */
const TOKENS_PER_USD = 250_000;
const NO_TOTALS = { cost_usd: null, tokens: null, seconds: null, daily_cost_usd: null, daily_tokens: null };

function tightest(...limits: (number | undefined)[]): number | undefined {
  return limits.filter((limit) => limit !== undefined).sort((a, b) => a - b)[0];
}

function tokensFor(usd: number | undefined): number | null {
  return usd === undefined ? null : Math.ceil(usd * TOKENS_PER_USD);
}

/** How long one run of a check may take. */
export function timeoutSecondsFrom(sources: {
  task: Task;
  operator: ProjectConfig;
  repository: FoundConfig | null;
}): number {
  const { task, operator, repository } = sources;
  return (
    task.timeout_seconds ?? operator.timeout_seconds ?? repository?.config.timeout_seconds ?? DEFAULTS.secondsPerCheck
  );
}

/** A task can only tighten a limit that the operator has set. A run that calls no agent spends nothing. */
export function budgetFor(
  budget: OperatorConfig["budget"],
  task: Task,
  overrides: Overrides,
  callsAgent: boolean,
): Budget {
  const perRun = {
    attempts: overrides.retryBudget ?? tightest(task.retry_budget, budget.attempts) ?? DEFAULTS.attempts,
    seconds_per_attempt:
      overrides.maxSecondsPerAttempt ??
      tightest(task.max_wall_seconds_per_attempt, budget.seconds_per_attempt) ??
      DEFAULTS.secondsPerAttempt,
  };
  if (!callsAgent) return { ...perRun, ...NO_TOTALS };
  const cost = overrides.maxCostUsd ?? budget.cost_usd;
  return {
    ...perRun,
    cost_usd: cost ?? null,
    tokens: overrides.maxTokens ?? budget.tokens ?? tokensFor(cost),
    seconds: overrides.maxSeconds ?? budget.seconds ?? null,
    daily_cost_usd: budget.daily_cost_usd ?? null,
    daily_tokens: budget.daily_tokens ?? tokensFor(budget.daily_cost_usd),
  };
}

export function challengeLimitsFrom(budget: OperatorConfig["budget"]): Omit<Challenger, "agent"> {
  return {
    seconds: budget.challenge_seconds ?? DEFAULTS.challengeSeconds,
    cost_usd: budget.challenge_cost_usd ?? DEFAULTS.challengeUsd,
  };
}
