import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseFile } from "../../src/config/document.js";
import { OperatorConfig } from "../../src/config/operator-config.js";
import { Task } from "../../src/config/task-file.js";
import { builderSpec, selectAgents } from "../../src/library/contract/agent-choice.js";
import { scratchFolder, writeFiles } from "../support/project.js";

/** A machine with empty files for programs. Choosing runs none of them. */
function machine(installed, config = {}, logins = { ANTHROPIC_API_KEY: "invented", CODEX_API_KEY: "invented" }) {
  const folder = scratchFolder();
  for (const name of installed) {
    writeFiles(folder, { [name]: "" });
    chmodSync(join(folder, name), 0o755);
  }
  return { config: OperatorConfig.parse(config), variables: { PATH: folder, HOME: folder, ...logins } };
}
const task = (keys) => Task.parse({ prompt: "A goal", ...keys });
const NAMED = {
  agents: {
    quick: { program: "claude", model: "small", roles: "builder", tools: ["read", "edit"] },
    careful: { program: "claude", roles: "reviewer" },
    outsider: { program: "codex", roles: "reviewer" },
  },
};

test.each([
  ["another maker's", machine(["claude", "codex"]), {}, "claude", "codex"],
  ["the same program, where it is alone", machine(["claude"]), {}, "claude", "claude"],
  ["the same program, where the other has no login", machine(["claude", "codex"], {}, {}), {}, "claude", "claude"],
  ["nobody, for a command alone", machine([]), { agentCommand: "mine" }, "command", null],
  ["nobody, if the operator says so", machine(["claude", "codex"], { reviewer: "none" }), {}, "claude", null],
  ["another maker's among those appointed", machine([], NAMED), {}, "quick", "outsider"],
])("the reviewer is %s", (_, session, options, agent, reviewer) => {
  expect(selectAgents(session, task(), options)).toMatchObject({ agent, gearbox: null, reviewer });
});

test.each([
  ["another maker's", machine(["claude", "codex"]), {}, {}, "codex"],
  ["the same program, where it is alone", machine(["claude"]), {}, {}, "claude"],
  ["nobody, for a command", machine(["claude"]), {}, { agentCommand: "mine" }, undefined],
  ["nobody, for docs and tests", machine(["claude"]), { allowed_files: ["docs", "*.md", "tests/**"] }, {}, undefined],
  ["nobody, if the operator says so", machine(["claude"], { challenger: "none" }), {}, {}, undefined],
  ["nobody, where the only agent may only build", machine([], NAMED), {}, {}, undefined],
  [
    "the one with that role",
    machine([], { agents: { codex: { roles: "challenger" } } }),
    {},
    { agentCommand: "mine" },
    "codex",
  ],
  [
    "the flag's, over the config",
    machine(["claude"], { challenger: "none" }),
    {},
    { challengerCommand: "mine" },
    "command",
  ],
])("the challenger is %s", (_, session, keys, options, challenger) => {
  expect(selectAgents(session, task(keys), options).challenger).toBe(challenger);
});

test("a scripted run picks up no installed agent", () => {
  expect(selectAgents(machine(["claude", "codex"]), task({ adapter: "replay" }), {}).reviewer).toBeNull();
});

test("a task picks among the operator's agents, and can neither make one nor change one", () => {
  const session = machine([], {
    agents: { ...NAMED.agents, codex: { roles: "reviewer" }, fixed: { program: "codex", model: "cheap" } },
  });
  expect(builderSpec(session, "quick", task(), {}, true)).toMatchObject({ model: "small", tools: ["read", "edit"] });
  expect(builderSpec(session, "fixed", task({ codex: { model: "dear" } }), {}, true).model).toBe("cheap");
  for (const adapter of ["careful", "Codex"])
    expect(() => selectAgents(session, task({ adapter }), {})).toThrow("may not be a builder");
  for (const adapter of ["unknown", "constructor"])
    expect(() => selectAgents(session, task({ adapter }), {})).toThrow("there is no agent");
  for (const key of ["agents", "reviewer", "challenger"])
    expect(() => parseFile(`prompt: x\n${key}: {}`, "task.yaml", Task)).toThrow("unknown key");
  expect(() => parseFile("agents:\n  a: { tool: shell }", "config.yaml", OperatorConfig)).toThrow(
    'config.yaml:2: unknown key "tool"',
  );
});
