// `npm run generate` writes the sample output and the reference runs from these real runs.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PACKAGE_ROOT } from "../../src/system/installation.js";
import { has } from "../support/needs.js";
import { makeProject } from "../support/project.js";
import { SHAPES, SQUARE_BROKEN } from "../support/samples.js";

/** Ids, hashes, times and scratch folders differ from run to run. */
const steady = (text, { outside }) =>
  text
    .replaceAll(outside, "…")
    .replace(/\b[0-9a-f]{10,64}\b/g, (id) => "x".repeat(Math.min(id.length, 10)))
    .replace(/ +\d+\.\d s\b/g, (time) => time.replace(/\d+\.\d/, "#.#").replace(/^ {2,}/, "  "));

async function transcript(project, line, cwd = project.root) {
  const { stdout, stderr, code } = await project.cli(line.split(" "), { cwd });
  return ["```", `$ cbc ${line}`, steady(stderr + stdout, project).trimEnd(), `(exit code ${code})`, "```"].join("\n");
}

function withExample(name) {
  const project = makeProject({}, { git: false });
  cpSync(join(PACKAGE_ROOT, "examples", name), join(project.root, "examples", name), { recursive: true });
  return project;
}

/** Keeps a run's result beside its example. */
async function expectReference(project, name) {
  const [{ run_id }] = (await project.cli(["status", "--json"])).json().tasks;
  const { stdout } = await project.cli(["show", run_id, "--json"]);
  const withoutTimes = (key, value) => (/seconds$|_at$/.test(key) && value !== null ? "#" : value);
  const result = JSON.parse(steady(stdout, project), withoutTimes);
  await expect(`${JSON.stringify(result, null, 2)}\n`).toMatchFileSnapshot(`../../examples/${name}/reference.json`);
}

test.runIf(has("pytest"))("the sample output and the reference runs are what cbc gives", async () => {
  const shapes = makeProject(SHAPES);
  shapes.write(SQUARE_BROKEN);
  const [calculator, greeting] = ["calculator_bug", "greeting"].map(withExample);
  // Without isolation the checks take turns, so their lines come in one order.
  for (const project of [shapes, calculator, greeting])
    project.beside("home/.config/cbc/config.yaml", "isolation: off");

  const page = [
    "# Sample output",
    "`npm run generate` writes this page from real runs. Ids stand as `xxxxxxxxxx`, and times as `#.#`.",
    "## A change that breaks a test",
    await transcript(shapes, "verify"),
    "## A task whose agent needs two attempts",
    "The agent is a [replay file](configuration.md#replay-files). With `--json` the result is [this one](../examples/calculator_bug/reference.json).",
    await transcript(calculator, "run examples/calculator_bug/task.yaml"),
    "## One attempt, and a claim of success that is refuted",
    "With `--json` it is [this one](../examples/greeting/reference.json).",
    await transcript(greeting, "run examples/greeting/task.yaml --mode baseline"),
  ];
  await expect(`${page.join("\n\n")}\n`).toMatchFileSnapshot("../../docs/samples.md");
  await expectReference(calculator, "calculator_bug");
  await expectReference(greeting, "greeting");
});
