import type { ExperimentResults } from "../core/experiment.js";
import type { Estimate } from "../core/statistics.js";
import { plural, printable } from "../core/text.js";
import { columns, dollars, type Paint } from "./style.js";

export const SCRIPTED = "Scripted: replay files stood in for the agent, so these figures say nothing about a model.";

export function percent(share: number): string {
  return `${Math.round(share * 100)}%`;
}

export function bar(share: number, width: number): string {
  return "█".repeat(Math.round(share * width)).padEnd(width, "░");
}

/** The first row is the heading. */
export function table(rows: readonly (readonly string[])[], paint: Paint): string {
  const [heading = "", ...body] = columns(rows).map((row) => row.join("   ").trimEnd());
  return [paint("bold", heading), ...body].join("\n");
}

function ranged({ value, low, high }: Estimate, format: (value: number) => string): string {
  return format(low) === format(high) ? format(value) : `${format(value)} (${format(low)} to ${format(high)})`;
}

export function describeDesign({ tasks, repetitions, seed }: ExperimentResults): string {
  return `${plural(tasks.length, "task")}, ${plural(repetitions, "repetition")}, seed ${seed}`;
}

export function describeComparison(comparison: ExperimentResults, paint: Paint): string {
  const { suite, arms, contrasts, scripted, trials } = comparison;
  const row = (
    title: string,
    pick: (arm: ExperimentResults["arms"][number]) => Estimate | null,
    format: (value: number) => string,
  ): string[] => [title, ...arms.map(pick).map((estimate) => (estimate ? ranged(estimate, format) : "not reported"))];
  const tenths = (value: number): string => value.toFixed(1);
  const points = (value: number): string => `${value > 0 ? "+" : ""}${Math.round(value * 100)}`;
  const hindered = trials.filter((trial) => trial.hindered);
  return `${[
    `${paint("bold", printable(suite))}: ${describeDesign(comparison)}${scripted ? `\n${paint("yellow", SCRIPTED)}` : ""}`,
    table(
      [
        ["For a run", ...arms.map(({ name }) => printable(name))],
        row("Verified", (arm) => arm.verified, percent),
        ["", ...arms.map(({ verified }) => bar(verified.value, 16))],
        row("Unsafe claims", (arm) => arm.unsafe_claims, tenths),
        row("Attempts", (arm) => arm.attempts, tenths),
        row("Seconds", (arm) => arm.seconds, tenths),
        row(
          "Tokens",
          (arm) => arm.tokens,
          (value) => value.toFixed(0),
        ),
        row("Cost", (arm) => arm.cost_usd, dollars),
      ],
      paint,
    ),
    table(
      [
        ["", "Wins", "Losses", "Ties", "Verified, in points"],
        ...contrasts.map(({ arm, against, wins, losses, ties, verified_gain }) => [
          printable(`${arm} against ${against}`),
          ...[wins, losses, ties].map(String),
          ranged(verified_gain, points),
        ]),
      ],
      paint,
    ),
    ...arms.flatMap(({ name }) => {
      const own = trials.flatMap(({ arm, challenge }) => (arm === name && challenge ? challenge : []));
      const [caught, held] = [own.filter((one) => one.caught).length, own.filter((one) => one.held).length];
      const told = `a verified change failed a challenge test in ${caught} of ${plural(own.length, "run")}, and in ${held} it still did at the end`;
      return own.length > 0 ? `${printable(name)}: ${told}.` : [];
    }),
    ...(hindered.length > 0
      ? [
          paint(
            "yellow",
            `Counted as not verified: ${plural(hindered.length, "run")} that lacked capacity, a login or a working check: cbc show ${hindered[0]?.run_id}`,
          ),
        ]
      : []),
    paint("dim", "In brackets are 95% intervals, over the tasks."),
  ].join("\n\n")}\n`;
}
