// What every runner must do, on the real tool. CONTRIBUTING.md describes a fixture's keys.
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { isWithin } from "../../src/core/paths.js";
import { detectCommands, runnerOf } from "../../src/runners/detect.js";
import { RUNNERS } from "../../src/runners/registry.js";
import { PACKAGE_ROOT } from "../../src/system/installation.js";
import { has } from "../support/needs.js";
import { testBed } from "../support/runners.js";

describe.each(RUNNERS.map(({ name }) => name))("%s", async (name) => {
  const { default: fixture } = await import(`./fixtures/${name.replace(/\W+/g, "-")}.ts`);
  const variants = Object.entries({ plainly: {}, ...fixture.variants }).map(([title, variant]) => [
    title,
    { ...fixture, ...variant, files: { ...fixture.files, ...variant.files } },
  ]);

  test("has a fixture with a pass, a failure, a skip and a file that does not load", () => {
    const states = variants.flatMap(([, variant]) => Object.values(variant.states));
    expect(states).toEqual(expect.arrayContaining(["passed", "failed", "skipped", "load failed"]));
  });

  test.skipIf(fixture.check?.runner)("is detected", async () => {
    const project = { files: Object.keys(fixture.files).sort(), read: async (path) => fixture.files[path] ?? null };
    const runners = await Promise.all((await detectCommands(project, "")).map((found) => runnerOf(project, found)));
    expect(runners.map((runner) => runner.name)).toEqual([name]);
  });

  // tests/real-projects runs those that need the network.
  test.runIf(!fixture.needsNetwork && (!fixture.needs || has(fixture.needs))).each(variants)(
    "reports each test %s",
    async (_, { files, modules, check, states, details = {}, log = "", narrowsTo }) => {
      const bed = await testBed(files);
      if (modules) symlinkSync(join(PACKAGE_ROOT, modules), join(bed.root, "node_modules"));
      const run = await bed.run({}, check);
      expect(run.runner).toBe(name);
      expect(run.states).toEqual(states);
      for (const [title, detail] of Object.entries(details)) expect(run.test(title)).toMatchObject(detail);
      expect(run.log).toContain(log);
      if (!narrowsTo) return;

      // Go's load failure names a folder.
      const isWanted = ([id]) => narrowsTo.some((path) => isWithin(id.split("::")[0], path));
      const narrowed = await bed.run({}, { ...check, files: narrowsTo });
      expect(narrowed.states).toEqual(Object.fromEntries(Object.entries(states).filter(isWanted)));
    },
  );
});
