import { join } from "node:path";
import { expect, test } from "vitest";
import { readOperatorConfig } from "../../src/config/operator-config.js";
import * as cbc from "../../src/index.js";
import { makeProject, scratchFolder, writeFiles } from "../support/project.js";

function layered(own, added) {
  const folder = scratchFolder();
  writeFiles(folder, { "cbc/config.yaml": own, "other/added.yaml": added });
  const notices = [];
  const variables = { XDG_CONFIG_HOME: folder };
  const config = readOperatorConfig(join(folder, "other/added.yaml"), variables, (notice) => notices.push(notice));
  return { config, notices, folder };
}

test.each([
  ["delivery: pull-request", "delivery: auto-merge"],
  ["isolation: required", "isolation: off"],
  ["network: false", "network: true"],
  ["reviewer: none", "reviewer: codex"],
  ["lint: true", "lint: false"],
  ["budget: { daily_cost_usd: 5 }", "Budget: { dailyCostUsd: 50 }"],
  ["policy: { min_changed_coverage: 90 }", "policy: { min_changed_coverage: 10 }"],
  ["policy: { zones: { red_coverage: 70 } }", "policy: { zones: { red_coverage: 60 } }"],
  ["agents: { a.b: { limits: { seconds: 60 } } }", "agents: { a.b: { limits: { seconds: 600 } } }"],
  ["repositories: [example.com/a/b]", "repositories: [example.com/a/b, example.com/c/d]"],
])("%s outlasts a file that is silent or says %s, and wins as the later one", (strict, loose) => {
  const { config } = layered("", strict);
  expect(layered(strict, "env: {}")).toMatchObject({ config, notices: [] });
  expect(layered(strict, loose)).toMatchObject({ config, notices: [expect.stringContaining("cannot loosen")] });
  expect(layered(loose, strict)).toMatchObject({ config, notices: [] });
});

test("lists are joined, a default is no limit, and a path belongs to its own file", () => {
  const { config, folder } = layered(
    "agent: one\nexpose: a\npolicy: { protected_paths: [db, api] }\nagents: { one: { command: x } }",
    "agent: two\nexpose: b\npolicy: { protected_paths: [api, web] }\nagents: { two: }\ndelivery: auto-merge",
  );
  expect(config).toMatchObject({
    agent: "two",
    expose: [join(folder, "cbc/a"), join(folder, "other/b")],
    policy: { protected_paths: ["db", "api", "web"] },
    agents: { one: { command: "x" } },
    delivery: "auto-merge",
  });
});

test("a queued task keeps the limits of all three files, and a flag that loosens one says so", async () => {
  const project = makeProject({ "cbc.yaml": "checks: ['true']\n", "guide.md": "" });
  project.beside("xdg/cbc/config.yaml", { isolation: "off", reviewer: "none", budget: { attempts: 1 } });
  const options = { ...project.options, env: { ...project.env, XDG_CONFIG_HOME: join(project.outside, "xdg") } };
  const notices = [];
  const { run_id } = await cbc.submit({
    ...options,
    goal: "Write the guide",
    intent: "change",
    agentCommand: "echo text > guide.md",
    retryBudget: 2,
    config: project.beside("task.yaml", "policy: { protected_paths: guide.md }"),
    onNotice: (notice) => notices.push(notice),
  });
  expect(notices.join()).toContain("budget.attempts: 1");
  await cbc.work({ ...options, once: true, config: project.beside("worker.yaml", "queue: { parallel: 2 }") });
  expect(await cbc.show(run_id, options)).toMatchObject({ state: "waiting_human", risk: { level: "high" } });
});
