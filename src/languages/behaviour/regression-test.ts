import type { Scenario } from "../../core/behaviour/scenario.js";
import { partsOf, type Reference } from "../../core/behaviour/value.js";
import { groupBy, unique } from "../../core/collections.js";
import { folderOf, joinPath, relativeTo } from "../../core/paths.js";
import { statementsFor } from "./calls.js";
import type { Dialect } from "./dialect.js";

export interface TestPlace {
  /** Where the test is to go. */
  path: string;
  /** The folder that the tests run in. */
  cwd: string;
  runner: string;
}

/** Where a test of this name goes if nobody says. */
export function defaultTestPath(name: string, subject: string, cwd: string, dialect: Dialect): string {
  const word = name.replace(/\W+/g, "_");
  if (dialect.name === "python") return joinPath(cwd, `test_${word}_regression.py`);
  return joinPath(folderOf(subject), `${word}.regression.test.${/\.[cm]?tsx?$/.test(subject) ? "ts" : "mjs"}`);
}

/** A test that fails for as long as the last call of this scenario raises an error or, if `mindsFalse`, returns false. */
export function regressionTest(scenario: Scenario, dialect: Dialect, place: TestPlace, mindsFalse: boolean): string {
  const references = scenario.flatMap(({ entry, args }): Reference[] => [
    ...(entry.reference ? [entry.reference] : []),
    ...partsOf(args).flatMap((part) => (part.kind === "built" ? part.maker : part.kind === "reference" ? part.to : [])),
  ]);
  const imports = [
    ...groupBy(
      references.filter(({ module }) => module !== ""),
      ({ module }) => module,
    ),
  ].map(([module, own]): Import => [module, unique(own.map(({ name }) => name.replace(/\..*/, ""))).join(", ")]);
  const write = dialect.name === "python" ? pythonTest : javascriptTest;
  return `${write(imports, statementsFor(scenario, dialect), place, mindsFalse).join("\n")}\n`;
}

type Import = readonly [module: string, names: string];

/** The name by which a Python file is imported from a folder. */
export function dottedName(cwd: string, path: string): string {
  return relativeTo(cwd, path)
    .replace(/^src\/|(\/__init__)?\.py$/g, "")
    .replaceAll("/", ".");
}

function pythonTest(
  imports: readonly Import[],
  calls: readonly string[],
  { cwd }: TestPlace,
  mindsFalse: boolean,
): string[] {
  const body = calls.map((call, at) =>
    mindsFalse && at === calls.length - 1 ? `self.assertIsNot(${call}, False)` : call,
  );
  return [
    "import unittest\n",
    ...imports.map(
      ([module, names]) => `from ${module.endsWith(".py") ? dottedName(cwd, module) : module} import ${names}`,
    ),
    "\n\nclass Regression(unittest.TestCase):",
    "    def test_counterexample(self):",
    ...body.map((line) => `        ${line}`),
  ];
}

function javascriptTest(
  imports: readonly Import[],
  calls: readonly string[],
  { path, runner }: TestPlace,
  mindsFalse: boolean,
): string[] {
  const specifier = (module: string): string => relativeTo(folderOf(path), module).replace(/^(?!\.\.\/)/, "./");
  const body = calls.map((call, at) =>
    mindsFalse && at === calls.length - 1 ? `assert.notStrictEqual(await ${call}, false)` : call,
  );
  return [
    'import assert from "node:assert";',
    ...(/jest|mocha/.test(runner) ? [] : [`import { it } from "${runner === "vitest" ? "vitest" : "node:test"}";`]),
    ...imports.map(([module, names]) => `import { ${names} } from ${JSON.stringify(specifier(module))};`),
    '\nit("holds for a former counterexample", async () => {',
    ...body.map((line) => `  ${line};`),
    "});",
  ];
}
