import { CommanderError } from "commander";
import { FREE_ROOM, messageOf, UsageError } from "../core/errors.js";
import { printable } from "../core/text.js";
import { EXIT } from "./exit-codes.js";

interface ErrorReport {
  message: string;
  hint: string;
  exitCode: number;
}

const REMEDIES: Readonly<Record<string, string>> = {
  ENOSPC: FREE_ROOM,
  EDQUOT: FREE_ROOM,
  EACCES: "Check who owns that path, or set CBC_HOME to a folder of your own.",
  EROFS: "Set CBC_HOME to a folder that can be written.",
};

/** Tells the user what went wrong and what to do, and gives the exit code. */
export function reportError(error: unknown, asJson: boolean): number {
  if (error instanceof CommanderError && (error.exitCode === 0 || error.code === "commander.help"))
    return error.exitCode === 0 ? EXIT.done : EXIT.usage;
  const { message, hint, exitCode } = describeError(error);
  if (asJson) process.stdout.write(`${JSON.stringify({ error: { message, hint } })}\n`);
  else process.stderr.write(printable(`error: ${message}\nhint: ${hint}\n`));
  if (exitCode === EXIT.bug && error instanceof Error) process.stderr.write(`${printable(error.stack ?? "")}\n`);
  return exitCode;
}

function describeError(error: unknown): ErrorReport {
  if (error instanceof UsageError) return { message: error.message, hint: error.hint, exitCode: EXIT.usage };
  if (error instanceof CommanderError) {
    const [message = "", suggestion] = error.message.replace(/^error: /, "").split("\n");
    return {
      message,
      hint: suggestion?.replace(/^\(|\)$/g, "") ?? "Add --help to see what the command takes.",
      exitCode: EXIT.usage,
    };
  }
  const remedy = REMEDIES[(error as NodeJS.ErrnoException | undefined)?.code ?? ""];
  if (remedy) return { message: messageOf(error), hint: remedy, exitCode: EXIT.usage };
  return {
    message: messageOf(error),
    hint: "This is a bug in cbc. Please report it, with the trace.",
    exitCode: EXIT.bug,
  };
}
