import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv2020 } from "ajv/dist/2020.js";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { events, solve } from "../../src/index.js";
import { PACKAGE_ROOT } from "../../src/system/installation.js";
import { APPROVE, FIX, shellProject } from "../support/shell-project.js";

const read = (...path) => readFileSync(join(PACKAGE_ROOT, ...path), "utf8");
const published = Object.fromEntries(
  readdirSync(join(PACKAGE_ROOT, "schemas")).map((file) => [file.split(".")[0], JSON.parse(read("schemas", file))]),
);
const ajv = new Ajv2020({ validateFormats: false, strict: false });
const faultsOf = (name, value) => (ajv.validate(published[name], value) ? [] : ajv.errors);

test("schemas/ is what `npm run schemas` writes", () => {
  // In a process of its own, since the server annotates some of these schemas for OpenAPI.
  const script = 'import("./dist/schemas.js").then((cbc) => console.log(JSON.stringify(cbc.jsonSchemas())))';
  expect(published).toEqual(JSON.parse(execFileSync(process.execPath, ["-e", script], { cwd: PACKAGE_ROOT })));
});

test("the examples' task files and the short forms follow their schemas, and a misspelt key does not", () => {
  const tasks = readdirSync(join(PACKAGE_ROOT, "examples"), { recursive: true }).filter((path) =>
    path.endsWith("task.yaml"),
  );
  expect(tasks.length).toBeGreaterThan(1);
  for (const path of tasks) expect(faultsOf("task", parse(read("examples", path)))).toEqual([]);
  expect(faultsOf("config", { checks: "npm test", agents: { a: { program: "codex", roles: "reviewer" } } })).toEqual(
    [],
  );
  expect(faultsOf("task", { prompt: "x", oracle: "y" })).not.toEqual([]);
});

test("a real run's result and events follow theirs", async () => {
  const project = shellProject();
  expect(faultsOf("result", await solve("Fix addition", { ...project.crew(FIX, APPROVE), candidates: 2 }))).toEqual([]);
  expect((await events(0, project.options)).flatMap((event) => faultsOf("event", event))).toEqual([]);
});
