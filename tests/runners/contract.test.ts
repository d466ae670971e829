// What every runner must do, on the real tool. CONTRIBUTING.md describes a fixture's keys.
import { describe, expect, test } from "vitest";
import { detectCommands, runnerOf } from "../../src/runners/detect.js";
import { RUNNERS } from "../../src/runners/registry.js";
import { has } from "../support/needs.js";
import { expectStates, variantsOf } from "../support/runners.js";

describe.each(RUNNERS.map(({ name }) => name))("%s", async (name) => {
  const variants = await variantsOf(name);
  const [[, , fixture]] = variants;

  test("has a fixture with a pass, a failure, a skip and a file that does not load", () => {
    const states = variants.flatMap(([, , variant]) => Object.values(variant.states));
    expect(states).toEqual(expect.arrayContaining(["passed", "failed", "skipped", "load failed"]));
  });

  test.skipIf(fixture.check?.runner)("is detected", async () => {
    const project = { files: Object.keys(fixture.files).sort(), read: async (path) => fixture.files[path] ?? null };
    const runners = await Promise.all((await detectCommands(project, "")).map((found) => runnerOf(project, found)));
    expect(runners.map((runner) => runner.name)).toEqual([name]);
  });

  // tests/real-projects runs those that need the network.
  test.runIf(!fixture.needsNetwork && (!fixture.needs || has(fixture.needs))).each(variants)(
    "%s reports each test %s",
    (runner, _, variant) => expectStates(runner, variant),
  );
});
