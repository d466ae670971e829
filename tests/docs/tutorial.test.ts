// Follows the tutorial as a reader would: it types the page's commands, makes its edits, and expects its output.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, readFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { expect, test } from "vitest";
import { PACKAGE_ROOT } from "../../src/system/installation.js";
import { makeProject, writeFiles } from "../support/project.js";

/** A page's edits and commands, in order. An edit is to the file that the text before it names last. */
function stepsOf(page) {
  const text = readFileSync(join(PACKAGE_ROOT, page), "utf8");
  return [...text.matchAll(/^```(console|diff)\n([^]*?)^```/gm)].flatMap(({ 1: kind, 2: block, index }) => {
    if (kind === "console")
      return [...block.matchAll(/^\$ (.*)\n((?:(?!\$ ).*\n)*)/gm)].map(([, command, shown]) => ({ command, shown }));
    const [, file] = [...text.slice(0, index).matchAll(/`([\w/]+\.js)`/g)].at(-1);
    return { file, edit: [/^-(.*)/m, /^\+(.*)/m].map((side) => side.exec(block)[1]) };
  });
}

/** Ids, times and ports differ from run to run. */
const steady = (text) =>
  text
    .replace(/\b[0-9a-f]{10}\b/g, "ID")
    .replace(/ +\d+\.\d s\b/g, " TIME")
    .replace(/(?<=127\.0\.0\.1:)\d+/g, "PORT");

/** `…` stands for any lines where it is alone, and otherwise for a part of its line. */
function patternOf(shown) {
  const lines = steady(shown)
    .replace(/[$()*+.?[\\\]^{|}]/g, "\\$&")
    .replace(/^…\n/gm, "(?:.*\\n)*")
    .replaceAll("…", ".*");
  return new RegExp(`^${lines}$`);
}

/** A new user, with `cbc` on PATH and a name for git. */
function newcomer() {
  const { env, beside } = makeProject({}, { git: false });
  const cbc = beside("bin/cbc", `#!/bin/sh\nexec "${process.execPath}" "${PACKAGE_ROOT}/bin/cbc.js" "$@"\n`);
  chmodSync(cbc, 0o755);
  beside("home/.gitconfig", "[user]\nname = Tests\nemail = tests@example.invalid\n");
  return { ...env, PATH: [dirname(cbc), env.PATH].join(delimiter) };
}

async function open(link) {
  expect((await fetch(link)).status).toBe(200);
}

/** What the command prints. The server takes any free port, and is interrupted once its link has been opened. */
async function outputOf(command, options) {
  const isServer = command === "cbc serve";
  const script = `exec 2>&1; ${isServer ? `exec ${command} --port 0` : command}`;
  const child = spawn("sh", ["-c", script], { ...options, stdio: ["ignore", "pipe", "ignore"] });
  const closed = once(child, "close");
  let output = "";
  for await (const chunk of child.stdout.setEncoding("utf8")) {
    output += chunk;
    const link = /^Dashboard +(\S+)\n/m.exec(chunk)?.[1];
    if (link) await open(link).finally(() => child.kill("SIGINT"));
  }
  await closed;
  return output;
}

test("the tutorial's commands print what it shows, and what the README shows", async () => {
  const env = newcomer();
  const typed = [];
  let cwd = PACKAGE_ROOT;
  for (const { command, shown, file, edit } of stepsOf("docs/tutorial.md")) {
    if (edit) writeFiles(cwd, { [file]: edit });
    else if (command.startsWith("cd ")) cwd = (await outputOf(`${command} && pwd`, { cwd, env })).trim();
    else typed.push({ command, shown, output: steady(await outputOf(command, { cwd, env })) });
  }
  for (const { output, shown } of typed) expect(output).toMatch(patternOf(shown));

  const [{ command, shown }] = stepsOf("README.md");
  expect(typed.find((step) => patternOf(command).test(step.command)).output).toMatch(patternOf(shown));
});
