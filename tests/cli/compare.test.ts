import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { benchmarks } from "../../src/library/queries/comparisons.js";
import { PACKAGE_ROOT } from "../../src/system/installation.js";
import { has, isThorough } from "../support/needs.js";
import { makeProject } from "../support/project.js";
import { CHECK, FIX, MISS, shellProject } from "../support/shell-project.js";

const verified = ({ trials }, arm) =>
  trials.filter((trial) => trial.arm === arm && trial.verdict === "VERIFIED").map(({ task }) => task.slice(3));

describe.runIf(has("pytest"))("the example suites", () => {
  const project = makeProject({}, { runners: true });
  cpSync(join(PACKAGE_ROOT, "examples"), project.root, { recursive: true });
  const compared = async (suite) => (await project.cli(["compare", `suites/${suite}.yaml`, "--json"])).json();

  test("basic: retries verify what one attempt does not", async () => {
    const { code, stdout } = await project.cli(["compare", "suites/basic.yaml"]);
    expect(code).toBe(0);
    expect(stdout).toMatch(
      /basic: 3 tasks.*\nScripted: [^]*Verified +0% \(0% to 56%\) +100% \(44% to 100%\)[^]*treatment against baseline +3 +0 +0/,
    );
  });

  test.runIf(isThorough)("expanded: every example that can be done is verified", async () => {
    const comparison = await compared("expanded");
    expect(verified(comparison, "baseline")).toEqual(["bulk_discount"]);
    expect(verified(comparison, "treatment")).toEqual([
      "backup_names",
      "bulk_discount",
      "checkout_tax",
      "leap_year",
      "slugify",
      "title_case",
    ]);
  });

  test("controllers: retries and the gearbox each add something", async () => {
    const { contrasts, arms, artifacts } = await compared("controllers");
    expect(contrasts).toMatchObject([
      { arm: "sequential", against: "baseline", wins: 2, losses: 0, ties: 1 },
      { arm: "gearbox", against: "baseline", wins: 3 },
      { arm: "gearbox", against: "sequential", wins: 1, losses: 0, ties: 2 },
    ]);
    expect(arms[2].attempts.value).toBeLessThan(arms[1].attempts.value);
    expect(readFileSync(artifacts.chart, "utf8")).toMatch(/^<svg[^]*Scripted[^]*gearbox[^]*<\/svg>\n$/);
  });

  test.runIf(isThorough)("sampled: two tasks run twice under each arm", async () => {
    expect(await compared("sampled")).toMatchObject({
      scripted: true,
      tasks: { length: 2 },
      arms: [{ runs: 4 }, { runs: 4 }],
    });
  });

  test("they are stored, and leave no branch and nothing to approve", async () => {
    expect((await benchmarks(project.options)).map(({ suite }) => suite)).toEqual(
      isThorough ? ["sampled", "controllers", "expanded", "basic"] : ["controllers", "basic"],
    );
    expect((await project.cli(["trends"])).stdout).toMatch(
      /^Day \(UTC\)[^]*baseline 0%, sequential 67%, gearbox 100% +scripted/,
    );
    expect(Object.keys((await project.cli(["status", "--json"])).json().counts).sort()).toEqual([
      "completed",
      "failed",
    ]);
    expect(project.git("branch", "--list", "cbc/*")).toBe("");
  });
});

test("two agents are compared, and a fault in the suite is found before any is called", async () => {
  const agents = { weak: { program: "command", command: MISS }, "<strong>": { program: "command", command: FIX } };
  const project = shellProject({ agents });
  project.beside("task.yaml", { prompt: "Fix addition", workspace: "project", oracles: CHECK, retry_budget: 1 });
  const compare = (suite, names) =>
    project.cli([
      "compare",
      project.beside("suite.yaml", suite),
      "--agents",
      names,
      "--config",
      project.options.config,
      "--json",
    ]);

  expect((await compare({ tasks: ["task.yaml", "absent.yaml"] }, "weak,<strong>")).json().error.message).toContain(
    "absent.yaml",
  );
  expect((await compare({ tasks: "task.yaml" }, "weak,wek")).json().error.hint).toContain('"weak"');
  expect((await project.cli(["status", "--json"])).json().tasks).toEqual([]);

  const comparison = (await compare({ tasks: "task.yaml" }, "weak,<strong>")).json();
  expect(comparison).toMatchObject({ scripted: false, contrasts: [{ arm: "<strong>", wins: 1 }] });
  expect(readFileSync(comparison.artifacts.chart, "utf8")).not.toContain("<strong>");
});

test("a challenger gets an arm of its own, which says what it caught", async () => {
  const project = makeProject({});
  cpSync(join(PACKAGE_ROOT, "examples/two_decimals"), project.root, { recursive: true });
  const suite = project.beside("suite.yaml", { tasks: [project.root], arms: { one: { mode: "baseline" }, more: {} } });
  const challenger = ["--challenger-command", `cp -R ${project.root}/challenge/. .`];
  const { stdout } = await project.cli(["compare", suite, "--isolation", "off", ...challenger]);
  expect(stdout).toMatch(/Attempts +1.0 +1.0 +2.0\n[^]*more \+ challenger: .* in 1 of 1 run, and in 0 it still/);
});
