// What a task, and a day, may still spend.

import { sum } from "../collections.js";
import type { Budget } from "../contract.js";
import { DAY_MS } from "../days.js";
import type { LimitReached } from "../verdict/gate.js";
import { type RunState, runsUpTo, type Spending } from "./run-state.js";

/** What all tasks have spent on one day, in UTC. */
export interface DailySpending {
  /** As YYYY-MM-DD. */
  day: string;
  cost_usd: number;
  unpriced_tokens: number;
}

function overTask(run: RunState, amountOf: (spent: Spending) => number): number {
  return sum(runsUpTo(run).map(({ spent }) => amountOf(spent)));
}

function left(limit: number | null, spent: number): number {
  return limit === null ? Number.POSITIVE_INFINITY : Math.max(0, limit - spent);
}

/** A revision that used up the task's time must not keep a person from going back. */
export function secondsLeft(run: RunState): number {
  return left(
    run.cause === "restore" ? null : run.contract.budget.seconds,
    overTask(run, ({ seconds }) => seconds),
  );
}

function taskCostLeft(run: RunState): number {
  return left(
    run.contract.budget.cost_usd,
    overTask(run, ({ usage }) => usage.cost_usd ?? 0),
  );
}

/** In dollars, of the task's and the day's budget; null where neither has a limit. */
export function costLeft(run: RunState, today: DailySpending | null): number | null {
  const least = Math.min(taskCostLeft(run), left(run.contract.budget.daily_cost_usd, today?.cost_usd ?? 0));
  return Number.isFinite(least) ? least : null;
}

/** The limit of the whole task that is reached, if one is. */
export function taskLimitReached(run: RunState): LimitReached | null {
  const { cost_usd, tokens, seconds } = run.contract.budget;
  if (taskCostLeft(run) === 0) return { limit: "cost", reason: `the budget of $${cost_usd} is spent` };
  if (
    left(
      tokens,
      overTask(run, ({ unpricedTokens }) => unpricedTokens),
    ) === 0
  )
    return { limit: "tokens", reason: `the budget of ${tokens} tokens is spent` };
  return secondsLeft(run) === 0 ? { limit: "time", reason: `the task's ${seconds} s are spent` } : null;
}

export function hasDailyLimit({ daily_cost_usd, daily_tokens }: Budget): boolean {
  return daily_cost_usd !== null || daily_tokens !== null;
}

/** Why no agent may be called before tomorrow, or null if one may. */
export function dailyLimitReached(budget: Budget, today: DailySpending): { reason: string; resumes_at: string } | null {
  const spent =
    left(budget.daily_cost_usd, today.cost_usd) === 0
      ? `$${budget.daily_cost_usd}`
      : left(budget.daily_tokens, today.unpriced_tokens) === 0
        ? `${budget.daily_tokens} tokens`
        : null;
  const resumes_at = new Date(Date.parse(today.day) + DAY_MS).toISOString();
  return spent === null ? null : { reason: `the day's budget of ${spent} is spent`, resumes_at };
}
