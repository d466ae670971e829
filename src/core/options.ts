// What an operator can say of one run. Each option is written here alone: the library's types, the command line's
// flags and what a queued task remembers all follow from it.
import { z } from "zod";
import { Intent } from "./contract.js";

export const ISOLATION_MODES = ["auto", "required", "off"] as const;
export const CONTROLLERS = ["sequential", "gearbox"] as const;

/** How each option is spelt and explained on the command line. */
export const FLAGS = z.registry<{ flag: string; help: string }>();

function option<T extends z.ZodType>(flag: string, schema: T, help: string): z.ZodOptional<T> {
  const optional = schema.optional();
  FLAGS.add(optional, { flag, help });
  return optional;
}

const [text, yes] = [z.string(), z.boolean()];
const texts = z.array(text).readonly();
export const Amount = z.number("it must be a number above 0").positive("it must be a number above 0");
export const Count = z.int("it must be a whole number, 1 or more").min(1, "it must be a whole number, 1 or more");

/** These are about the machine, and not the task. */
export const MachineOptions = z.object({
  config: option("--config <file>", text, "a config file that adds to the operator's own"),
  isolation: option(
    "--isolation <mode>",
    z.enum(ISOLATION_MODES),
    "whether checks and agents run in a sandbox (default: auto)",
  ),
});

export const JudgingOptions = z.object({
  intent: option("--intent <intent>", Intent, "what the change claims, which chooses the evidence"),
  checks: option("--check <command>", texts, "a test command, in place of those in cbc.yaml or detected"),
  mayChangeTests: option("--may-change-test <glob>", texts, "a test or test file whose expectation is meant to change"),
  sandbox: option("--sandbox <kind>", z.enum(["local", "contree"]), "where checks run"),
  behaviour: option("--behaviour", yes, "show inputs on which the old and the new code differ"),
  coverage: option("--coverage", yes, "show the changed lines that no test runs"),
  mutation: option("--mutation", yes, "show small wrong edits of the changed lines that no test notices"),
  maxSecondsPerAttempt: option(
    "--max-seconds-per-attempt <seconds>",
    Amount,
    "the deadline of an attempt, its checks included",
  ),
});
export type JudgingOptions = z.infer<typeof JudgingOptions>;

export const ChallengerOptions = z.object({
  challenger: option(
    "--challenger <name>",
    text,
    "the agent that writes tests from the goal, blind to the change, or none",
  ),
  challengerCommand: option(
    "--challenger-command <command>",
    text,
    "any program as the challenger; it leaves test files in a copy of the base",
  ),
});
export type ChallengerOptions = z.infer<typeof ChallengerOptions>;

/** Which change that exists is judged, and what follows. */
export const ChangeOptions = z.object({
  base: option("--base <rev>", text, "what it is compared with (default: where it left the default branch)"),
  head: option("--head <rev>", text, "the change (default: the working tree, with uncommitted and untracked files)"),
  goal: option("--goal <text>", text, "what the change is meant to do; a challenger writes its tests from this"),
  ...ChallengerOptions.shape,
  fresh: option("--fresh", yes, "run the checks even if they have passed on this tree, and ask the challenger anew"),
  remediate: option("--remediate", yes, "if it is refuted, queue a run in which an agent fixes it"),
});
export type ChangeOptions = z.infer<typeof ChangeOptions>;

/** These hold for the whole task, over all of its runs. */
export const LimitOptions = z.object({
  maxCostUsd: option("--max-cost-usd <dollars>", Amount, "the most that the task may cost"),
  maxTokens: option("--max-tokens <n>", Count, "the same in tokens, for an agent that reports no cost"),
  maxSeconds: option("--max-seconds <seconds>", Amount, "the most time that the task may be at work"),
});
export type LimitOptions = z.infer<typeof LimitOptions>;

/** What a run's contract takes from the operator, over the task and the config. */
export const Overrides = z.object({
  retryBudget: option("--retry-budget <n>", Count, "attempts in all"),
  remediate: option("--remediate", yes, "queue a run that stays refuted once more, under the gearbox"),
  ...LimitOptions.shape,
  allowProtected: option("--allow-protected", yes, "go ahead on a protected path; the change still waits for approval"),
  ...JudgingOptions.shape,
});
export type Overrides = z.infer<typeof Overrides>;

export const BuilderOptions = z.object({
  agent: option(
    "--agent <name>",
    text,
    "claude, codex, gemini, command, replay, or one from your config; several with commas",
  ),
  agentCommand: option(
    "--agent-command <command>",
    text,
    "any program as the agent; it gets the prompt on standard input",
  ),
  model: option("--model <name>", text, "the agent's model"),
  replayFile: option("--replay-file <file>", text, "scripted edits for the replay agent"),
});

export const AgentOptions = z.object({
  ...BuilderOptions.shape,
  reviewer: option("--reviewer <name>", text, "the agent that reviews a change of medium risk, or none"),
  reviewerCommand: option(
    "--reviewer-command <command>",
    text,
    "any program as the reviewer; it prints its answer as JSON",
  ),
  ...ChallengerOptions.shape,
  controller: option("--controller <kind>", z.enum(CONTROLLERS), "one candidate an attempt, or several at once"),
  candidates: option("--candidates <n>", Count, "how many the gearbox makes in each attempt (default: 3)"),
  firstVerified: option("--first-verified", yes, "end an attempt's other candidates when one is VERIFIED"),
  allowDangerousCodex: option("--allow-dangerous-codex", yes, "let a task widen Codex's rights"),
});
export type AgentOptions = z.infer<typeof AgentOptions>;

/** All that can be said of a task, whether it runs now or later. */
export const TaskOptions = z.object({
  base: option("--base <rev>", text, "start from this commit (default: the files as they are)"),
  ...AgentOptions.shape,
  ...Overrides.shape,
  ...MachineOptions.shape,
});
export type TaskOptions = z.infer<typeof TaskOptions>;

/** For a task that runs at once. */
export const ModeOptions = z.object({
  mode: option(
    "--mode <mode>",
    z.enum(["baseline", "treatment", "review"]),
    "one attempt; retries with evidence (default); or judge only",
  ),
  workspaceInPlace: option("--workspace-in-place <dir>", text, "let the agent edit this folder itself"),
});
export type ModeOptions = z.infer<typeof ModeOptions>;
