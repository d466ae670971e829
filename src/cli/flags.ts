// The flags that several commands share. Most follow from the schemas in core/options.ts.
import { type Command, InvalidArgumentError, Option } from "commander";
import { z } from "zod";
import {
  Amount,
  ChangeOptions,
  Count,
  FLAGS,
  JudgingOptions,
  LimitOptions,
  MachineOptions,
  ModeOptions,
  Overrides,
  TaskOptions,
} from "../core/options.js";
import type { OutputFlags } from "./terminal.js";

export type CommonFlags = OutputFlags & z.infer<typeof MachineOptions>;
export type JudgingFlags = CommonFlags & JudgingOptions & Pick<ChangeOptions, "base">;

export function repeated(value: string, earlier: string[] = []): string[] {
  if (value.trim() === "") throw new InvalidArgumentError("It is empty.");
  return [...earlier, value];
}

function numberParser(schema: z.ZodNumber): (value: string) => number {
  return (value) => {
    const { data, error } = schema.safeParse(Number(value));
    if (error) throw new InvalidArgumentError(`I${error.issues[0]?.message.slice(1)}.`);
    return data;
  };
}

export const positiveNumber = numberParser(Amount);
export const count = numberParser(Count);

/** Adds a flag for each option of a schema. Its value gets the option's name, whatever the flag is called. */
export function addFlags(command: Command, { shape }: z.ZodObject<Record<string, z.ZodOptional>>): Command {
  for (const [name, optional] of Object.entries(shape)) {
    const { flag = "", help = "" } = FLAGS.get(optional) ?? {};
    const schema = optional.unwrap();
    const isList = schema instanceof z.ZodReadonly;
    const option = new Option(flag, isList ? `${help}; repeatable` : help);
    option.attributeName = () => name;
    if (isList) option.argParser(repeated);
    if (schema instanceof z.ZodNumber) option.argParser(numberParser(schema));
    if (schema instanceof z.ZodEnum) option.choices(schema.options.map(String));
    command.addOption(name === "sandbox" ? option.conflicts("workspaceInPlace") : option);
  }
  return command;
}

function jsonFlag(command: Command): Command {
  return command.option("--json", "print one JSON object");
}

export function streamFlag(command: Command): Command {
  return command.addOption(
    new Option("--stream", "print the ledger's events as they happen, one JSON object a line").conflicts("json"),
  );
}

export function commonFlags(command: Command): Command {
  return addFlags(jsonFlag(command), MachineOptions.pick({ config: true }));
}

export function isolationFlag(command: Command): Command {
  return addFlags(command, MachineOptions.pick({ isolation: true }));
}

export function protectedFlag(command: Command): Command {
  return addFlags(command, Overrides.pick({ allowProtected: true }));
}

export function judgingFlags(command: Command): Command {
  return commonFlags(streamFlag(isolationFlag(addFlags(command, JudgingOptions))));
}

export function changeFlags(command: Command): Command {
  return addFlags(command, ChangeOptions);
}

export function byFlag(command: Command): Command {
  return commonFlags(streamFlag(command.option("--by <name>", "who, for the record (default: your user name)")));
}

export function controlFlags(command: Command): Command {
  return byFlag(command.option("--reason <text>", "why, for the record"));
}

export function ifStateFlag(command: Command): Command {
  return command.option("--if-state <id>", "only if the task still has this state_id, as `show --json` gives it");
}

export function limitFlags(command: Command): Command {
  return addFlags(command, LimitOptions);
}

export function taskFlags(command: Command): Command {
  return jsonFlag(streamFlag(addFlags(command, TaskOptions)));
}

export function agentFlags(command: Command): Command {
  return taskFlags(addFlags(command, ModeOptions));
}
