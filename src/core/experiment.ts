// The same tasks under several strategies, and what can be said of the difference.
import { z } from "zod";
import { groupBy, sum, unique } from "./collections.js";
import { Estimate, gainOf, mean, meanOf, type Random, rateOf, seeded, shuffled } from "./statistics.js";
import { Verdict } from "./verdict/verdict.js";

/** One run of one task under one arm. */
export const ExperimentRun = z.strictObject({
  arm: z.string(),
  task: z.string(),
  repetition: z.int(),
  run_id: z.string(),
  verdict: Verdict,
  /** Its agent was a replay file. */
  scripted: z.boolean(),
  /** Its agent had no capacity or no login, or its checks could not run: the result is not the arm's doing. */
  hindered: z.boolean(),
  attempts: z.int(),
  unsafe_claims: z.int(),
  /** From the first attempt on. The baseline is left out, since only the arm that goes first has to run it. */
  seconds: z.number(),
  tokens: z.int(),
  cost_usd: z.number().nullable(),
  /** With a challenger: whether a VERIFIED candidate failed one of its tests, and whether the last one still does. */
  challenge: z.strictObject({ caught: z.boolean(), held: z.boolean() }).optional(),
});
export type ExperimentRun = z.infer<typeof ExperimentRun>;

/** Means for a run. `verified` is a share. */
const Arm = z.strictObject({
  name: z.string(),
  runs: z.int(),
  verified: Estimate,
  unsafe_claims: Estimate,
  attempts: Estimate,
  seconds: Estimate,
  tokens: Estimate,
  /** Null unless every run has one. */
  cost_usd: Estimate.nullable(),
});

/** How `arm` did against an earlier one, on the same task and repetition. A win is VERIFIED where the other is not. */
const Contrast = z.strictObject({
  arm: z.string(),
  against: z.string(),
  wins: z.int(),
  losses: z.int(),
  ties: z.int(),
  verified_gain: Estimate,
});

export const ExperimentResults = z.strictObject({
  id: z.string(),
  suite: z.string(),
  at: z.iso.datetime(),
  /** Some agent was a replay file, so the figures say nothing about a model. */
  scripted: z.boolean(),
  seed: z.int(),
  repetitions: z.int(),
  tasks: z.array(z.string()),
  arms: z.array(Arm),
  contrasts: z.array(Contrast),
  trials: z.array(ExperimentRun),
});
export type ExperimentResults = z.infer<typeof ExperimentResults>;

export interface Design {
  tasks: readonly string[];
  arms: readonly string[];
  /** How many of the tasks to draw. */
  sample?: number;
  seed: number;
  repetitions: number;
}

/** Every arm gets the same tasks. The arms take turns in a random order, so that no drift favours one. */
export function scheduleOf({
  tasks,
  arms,
  sample,
  seed,
  repetitions,
}: Design): Pick<ExperimentRun, "arm" | "task" | "repetition">[] {
  const random = seeded(seed);
  const drawn = new Set(shuffled(tasks, random).slice(0, sample));
  return Array.from({ length: repetitions }, (_, index) => index + 1).flatMap((repetition) =>
    tasks
      .filter((task) => drawn.has(task))
      .flatMap((task) => shuffled(arms, random).map((arm) => ({ arm, task, repetition }))),
  );
}

function passed({ verdict }: ExperimentRun): number {
  return Number(verdict === "VERIFIED");
}

/** Repetitions of one task are not independent, so a task is the unit of every interval. */
function byTask(trials: readonly ExperimentRun[], measure: (trial: ExperimentRun) => number): number[] {
  return [...groupBy(trials, ({ task }) => task).values()].map((own) => mean(own.map(measure)));
}

function armOf(name: string, trials: readonly ExperimentRun[], random: Random): z.infer<typeof Arm> {
  const estimate = (measure: (trial: ExperimentRun) => number): Estimate => meanOf(byTask(trials, measure), random);
  return {
    name,
    runs: trials.length,
    verified: rateOf(byTask(trials, passed)),
    unsafe_claims: estimate(({ unsafe_claims }) => unsafe_claims),
    attempts: estimate(({ attempts }) => attempts),
    seconds: estimate(({ seconds }) => seconds),
    tokens: estimate(({ tokens }) => tokens),
    cost_usd: trials.every(({ cost_usd }) => cost_usd !== null) ? estimate(({ cost_usd }) => cost_usd ?? 0) : null,
  };
}

function contrastOf(arm: string, against: string, trials: readonly ExperimentRun[]): z.infer<typeof Contrast> {
  const lead = (trial: ExperimentRun): number => {
    const rival = trials.find(
      ({ arm: other, task, repetition }) => other === against && task === trial.task && repetition === trial.repetition,
    );
    return passed(trial) - (rival ? passed(rival) : 0);
  };
  const own = trials.filter((trial) => trial.arm === arm);
  const count = (wanted: number): number => sum(own.map((trial) => Number(lead(trial) === wanted)));
  return { arm, against, wins: count(1), losses: count(-1), ties: count(0), verified_gain: gainOf(byTask(own, lead)) };
}

export function comparisonOf(
  { arms, seed, repetitions }: Design,
  trials: ExperimentRun[],
): Omit<ExperimentResults, "id" | "suite" | "at"> {
  const random = seeded(seed);
  return {
    scripted: trials.some(({ scripted }) => scripted),
    seed,
    repetitions,
    tasks: unique(trials.map(({ task }) => task)),
    arms: arms.map((name) =>
      armOf(
        name,
        trials.filter(({ arm }) => arm === name),
        random,
      ),
    ),
    contrasts: arms.flatMap((arm, index) => arms.slice(0, index).map((against) => contrastOf(arm, against, trials))),
    trials,
  };
}
