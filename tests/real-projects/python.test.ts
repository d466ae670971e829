// Needs the network, for PyPI.
import { execFileSync } from "node:child_process";
import { delimiter, join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { canIsolate, has } from "../support/needs.js";
import { makeProject, outcome, scratchFolder } from "../support/project.js";
import { expectStates, variantsOf } from "../support/runners.js";
import { KENNEL } from "./kennel.js";

const PACKAGES = ["Django==5.1.15", "humanize==4.11.0", "tox==4.71.1", "nox==2026.12.24", "pytest-xdist==3.9.0"];
const environment = join(scratchFolder(), "env");
process.env.PATH = [join(environment, "bin"), process.env.PATH].join(delimiter);

describe.runIf(has("uv"))("with an active environment", async () => {
  beforeAll(() => {
    execFileSync("uv", ["venv", "--quiet", "--seed", environment]);
    execFileSync("uv", ["pip", "install", "--quiet", "--compile-bytecode", "--python", environment, ...PACKAGES]);
  });

  const variants = (await Promise.all(["django", "tox", "nox"].map(variantsOf))).flat();
  test.each(variants)("%s reports each test %s", (runner, _, variant) => expectStates(runner, variant));

  describe.runIf(canIsolate)("a Django site", () => {
    const project = makeProject(KENNEL);
    const MODELS = "dogs/models.py";
    const PAGE = { "dogs/static/print.css": "", "dogs/templates/list.html": ["site.css", "print.css"] };

    test.each([
      ["a page with a new static file", PAGE, "VERIFIED", "passed on this tree"],
      ["a bug that its test catches", { [MODELS]: ["split()", "split()[:1]"] }, "FALSIFIED regression", "Rex and Fido"],
      ["a bug in a method that no test runs", { [MODELS]: ["!=", "=="] }, "UNPROVEN statement-not-run", "is_named"],
      ["a field with no migration", { [MODELS]: ["20", "10"] }, "FALSIFIED new-diagnostic", "Alter field name on dog"],
      [
        "a template that does not compile",
        { "dogs/templates/about.html": "{% if a %}" },
        "FALSIFIED new-diagnostic",
        "Unclosed tag",
      ],
      [
        "a page with a template for the browser",
        { ...PAGE, "dogs/templates/row.hbs": "{{#if dog}}{{dog.name}}{{/if}}" },
        "VERIFIED new-diagnostic",
        "passed on this tree",
      ],
      [
        "a template that extends none",
        { "dogs/templates/about.html": '{% extends "gone.html" %}' },
        "FALSIFIED new-diagnostic",
        "there is no template gone.html",
      ],
      [
        "a dependency that breaks it",
        { "requirements.txt": ["4.11.0", "4.9.0"] },
        "FALSIFIED regression",
        "natural_list",
      ],
    ])("%s", async (_, change, expected, summary) => {
      const result = await project.judge(change);
      expect([outcome(result), result.verification.summary]).toEqual([expected, expect.stringContaining(summary)]);
    });
  });
});
