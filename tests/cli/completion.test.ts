import { execFileSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { completionsOf } from "../../src/cli/completions.js";
import { programOf } from "../../src/cli/program.js";
import { PACKAGE_ROOT } from "../../src/system/installation.js";
import { has } from "../support/needs.js";
import { scratchFolder } from "../support/project.js";

test.each([
  ["ver", ["verify"]],
  ["ledger ver", ["verify"]],
  ["verify --may", ["--may-change-test"]],
  ["api --po", ["--port"]],
  ["verify --json --intent ", ["change", "fix", "refactor", "delete"]],
  ["hook install --config claude c", ["claude", "codex", "cursor", "copilot"]],
  ["hook install claude ", []],
  ["run --config ", []],
  ["complete-", []],
])("after %j come %j", (line, words) => {
  expect(completionsOf(programOf(), line.split(" ")).map(({ word }) => word)).toEqual(words);
});

const programs = scratchFolder();
symlinkSync(join(PACKAGE_ROOT, "bin/cbc.js"), join(programs, "cbc"));
const env = { ...process.env, PATH: [programs, process.env.PATH].join(delimiter) };

for (const [shell, script] of Object.entries({
  bash: 'eval "$(cbc completion bash)"; COMP_WORDS=(cbc verify --isolation re); COMP_CWORD=3; _cbc; echo "${COMPREPLY[@]}"',
  fish: 'cbc completion fish | source; complete --do-complete "cbc verify --isolation re"',
  // Its completion works only in a terminal.
  zsh: `zmodload zsh/zpty; zpty typing zsh -f -i
    zpty -w typing 'autoload compinit; compinit -u -D; eval "$(cbc completion zsh)"'
    zpty -w -n typing $'cbc verify --isolation re\\t'
    zpty -r typing shown '*required*'; print -r -- $shown; zpty -d typing`,
}))
  test.runIf(has(shell))(`${shell} completes a flag's value`, () => {
    const printed = execFileSync(shell, ["-c", script], { env, encoding: "utf8", timeout: 120_000 });
    expect(printed).toContain("required");
  });
