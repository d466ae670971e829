import { expect, test } from "vitest";
import { allCommands } from "../support/commands.js";

const cell = (text) => text.replaceAll("|", "\\|");
const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}.`;

function sectionOf({ path, command }) {
  const help = command.createHelp();
  const choices = ({ argChoices }) => (argChoices ? `: ${argChoices.map((word) => `\`${word}\``).join(", ")}` : "");
  const rows = [
    ...command.registeredArguments.map((argument) => [argument.name().toUpperCase(), argument]),
    ...help.visibleOptions(command).flatMap((option) => (option.long === "--help" ? [] : [[option.flags, option]])),
  ].map(([name, one]) => `| \`${cell(name)}\` | ${cell(one.description)}${choices(one)} |`);
  const usage = command.registeredArguments.map((argument) =>
    argument.required ? argument.name().toUpperCase() : `[${argument.name().toUpperCase()}]`,
  );
  const aliases = command.aliases().map((alias) => ` Also \`cbc ${alias}\`.`);
  return [
    `## ${[path, ...usage].join(" ")}`,
    sentence(command.description()) + aliases.join(""),
    ...(rows.length > 0 ? [["| Takes | Meaning |", "|---|---|", ...rows].join("\n")] : []),
  ].join("\n\n");
}

test("the command reference is what `npm run generate` writes", async () => {
  const commands = allCommands().filter(({ command, isVisible }) => isVisible && command.commands.length === 0);
  const page = [
    "# Command reference",
    "`npm run generate` writes this page from the commands themselves. [Commands](commands.md) has their output and exit codes.",
    ...commands.map(sectionOf),
  ];
  await expect(`${page.join("\n\n")}\n`).toMatchFileSnapshot("../../docs/reference.md");
});
