import { type Command, InvalidArgumentError, Option } from "commander";
import type { Options } from "../index.js";
import type { OutputFlags } from "./terminal.js";

export type CommonFlags = OutputFlags & Pick<Options, "config" | "isolation">;

export function repeated(value: string, earlier: string[] = []): string[] {
  if (value.trim() === "") throw new InvalidArgumentError("It is empty.");
  return [...earlier, value];
}

export function positiveNumber(value: string): number {
  if (Number(value) > 0 && Number.isFinite(Number(value))) return Number(value);
  throw new InvalidArgumentError("It must be a number above 0.");
}

export function count(value: string): number {
  if (Number.isSafeInteger(Number(value)) && Number(value) >= 1) return Number(value);
  throw new InvalidArgumentError("It must be a whole number, 1 or more.");
}

export function commonFlags(command: Command): Command {
  return command.option("--json", "print one JSON object").option("--config <file>", "the operator's config file");
}

export function streamFlag(command: Command): Command {
  return command.addOption(
    new Option("--stream", "print the ledger's events as they happen, one JSON object a line").conflicts("json"),
  );
}

export function isolationFlag(command: Command): Command {
  return command.addOption(
    new Option("--isolation <mode>", "whether checks and agents run under bubblewrap (default: auto)").choices([
      "auto",
      "required",
      "off",
    ]),
  );
}

export function protectedFlag(command: Command): Command {
  return command.option("--allow-protected", "go ahead on a protected path; the change still waits for approval");
}

export interface JudgingFlags extends CommonFlags {
  base?: string;
  intent?: "change" | "fix" | "refactor" | "delete";
  check?: string[];
  coverage?: boolean;
  mutation?: boolean;
  behaviour?: boolean;
  mayChangeTest?: string[];
  maxSecondsPerAttempt?: number;
}

export function judgingFlags(command: Command): Command {
  command
    .addOption(
      new Option("--intent <intent>", "what the change claims, which chooses the evidence").choices([
        "change",
        "fix",
        "refactor",
        "delete",
      ]),
    )
    .option("--check <command>", "a test command, in place of those in cbc.yaml or detected; repeatable", repeated)
    .option(
      "--may-change-test <glob>",
      "a test or test file whose expectation is meant to change; repeatable",
      repeated,
    )
    .addOption(
      new Option("--sandbox <kind>", "where checks run").choices(["local", "contree"]).conflicts("workspaceInPlace"),
    )
    .option("--behaviour", "show inputs on which the old and the new code differ")
    .option("--coverage", "show the changed lines that no test runs")
    .option("--mutation", "show small wrong edits of the changed lines that no test notices")
    .option("--max-seconds-per-attempt <seconds>", "the deadline of an attempt, its checks included", positiveNumber);
  return commonFlags(streamFlag(isolationFlag(command)));
}

/** Of the commands that judge a change in a repository. */
export function changeFlags(command: Command): Command {
  return command
    .option("--base <rev>", "what it is compared with (default: where it left the default branch)")
    .option("--head <rev>", "the change (default: the working tree, with uncommitted and untracked files)")
    .option("--fresh", "run the checks even if they have passed on this tree")
    .option("--remediate", "if it is refuted, queue a run in which an agent mends it");
}

/** The library's names for the judging flags. */
export function judgingOptions<F extends JudgingFlags>(flags: F): F & { checks?: string[]; mayChangeTests?: string[] } {
  return { ...flags, checks: flags.check, mayChangeTests: flags.mayChangeTest };
}

export function controlFlags(command: Command): Command {
  command
    .option("--reason <text>", "why, for the record")
    .option("--by <name>", "who, for the record (default: your user name)");
  return commonFlags(streamFlag(command));
}

export function limitFlags(command: Command): Command {
  return command
    .option("--max-cost-usd <dollars>", "the most that the task may cost", positiveNumber)
    .option("--max-tokens <n>", "the same in tokens, for an agent that reports no cost", count)
    .option("--max-seconds <seconds>", "the most time that the task may be at work", positiveNumber);
}

/** What can be said of a task, whether it runs now or later. */
export function taskFlags(command: Command): Command {
  command
    .option("--base <rev>", "start from this commit (default: the files as they are)")
    .option("--agent <name>", "claude, codex, gemini, command, replay, or one from your config; several with commas")
    .option("--agent-command <command>", "any program as the agent; it gets the prompt on standard input")
    .option("--model <name>", "the agent's model")
    .option("--replay-file <file>", "scripted edits for the replay agent")
    .option("--reviewer <name>", "the agent that reviews a change of medium risk, or none")
    .option("--reviewer-command <command>", "any program as the reviewer; it prints its answer as JSON")

    .addOption(
      new Option("--controller <kind>", "one candidate an attempt, or several at once").choices([
        "sequential",
        "gearbox",
      ]),
    )
    .option("--candidates <n>", "how many the gearbox makes in each attempt (default: 3)", count)
    .option("--first-verified", "end an attempt's other candidates when one is VERIFIED")
    .option("--retry-budget <n>", "attempts in all", count)
    .option("--remediate", "queue a run that stays refuted once more, under the gearbox")
    .option("--allow-dangerous-codex", "let a task widen Codex's rights");
  return judgingFlags(protectedFlag(limitFlags(command)));
}

export function agentFlags(command: Command): Command {
  command
    .addOption(
      new Option("--mode <mode>", "one attempt; retries with evidence (default); or judge only").choices([
        "baseline",
        "treatment",
        "review",
      ]),
    )
    .option("--workspace-in-place <dir>", "let the agent edit this folder itself");
  return taskFlags(command);
}
