import type { Command, Option } from "commander";

export interface Completion {
  word: string;
  description: string;
}

/** What may stand in place of the last of the words after `cbc`. With none, the shell offers files. */
export function completionsOf(program: Command, words: readonly string[]): Completion[] {
  const typed = words.at(-1) ?? "";
  let command = program;
  let awaiting: Option | undefined;
  let position = 0;
  for (const word of words.slice(0, -1)) {
    const inner = command.commands.find((one) => [one.name(), ...one.aliases()].includes(word));
    if (awaiting) awaiting = undefined;
    else if (word.startsWith("-")) awaiting = command.options.find(({ long, required }) => long === word && required);
    else if (inner) command = inner;
    else position++;
  }

  const help = command.createHelp();
  const values = (choices: readonly string[] = []): Completion[] => choices.map((word) => ({ word, description: "" }));
  const offered = awaiting
    ? values(awaiting.argChoices)
    : typed.startsWith("-")
      ? help.visibleOptions(command).map(({ long = "", description }) => ({ word: long, description }))
      : [
          ...help.visibleCommands(command).map((one) => ({ word: one.name(), description: one.description() })),
          ...values(command.registeredArguments[position]?.argChoices),
        ];
  return offered.filter(({ word }) => word.startsWith(typed));
}
