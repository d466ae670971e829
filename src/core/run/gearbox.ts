import { z } from "zod";

/** They rank candidates of equal verdict and risk, and no others. */
export const Weights = z.strictObject({
  checks_passed: z.number(),
  unsafe_claims: z.number(),
  files_changed: z.number(),
  lines_changed: z.number(),
});
export type Weights = z.infer<typeof Weights>;

export const DEFAULT_WEIGHTS: Weights = { checks_passed: 10, unsafe_claims: 5, files_changed: 1, lines_changed: 0.02 };

/** Several candidates an attempt, made at the same time. */
export const Gearbox = z.strictObject({
  /** The agent of each lane. */
  agents: z.array(z.string()).min(1),
  /** The first VERIFIED candidate ends the others. */
  first_verified: z.boolean(),
  weights: Weights,
});
export type Gearbox = z.infer<typeof Gearbox>;

const APPROACHES = [
  "Make the smallest change that meets the goal.",
  "Start from a test that shows the goal is not met. Follow it to the root cause, and fix that.",
  "Read the callers and the neighbouring code first. Distrust the most obvious fix, and think of the edge cases.",
  "Rewrite the part at fault so that it is plainly right, and leave its interface as it is.",
  "Look for code in this repository that already solves a problem like this, and reuse or follow it.",
];

export function approachOf(lane: number): string {
  return APPROACHES[(lane - 1) % APPROACHES.length] ?? "";
}
