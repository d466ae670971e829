import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { expect, test } from "vitest";
import { CHECKS } from "../src/checks/registry.js";
import { groupBy } from "../src/core/collections.js";
import { RUNNERS } from "../src/runners/registry.js";
import { PACKAGE_ROOT } from "../src/system/installation.js";

const ROWS = [
  ["core"],
  ["system", "views"],
  ["languages"],
  ["runners"],
  ["agents", "checks", "workspaces", "scan", "delivery", "store", "config"],
  ["engine"],
  ["library", "index"],
  ["server", "editor", "fleet"],
  ["cli"],
];

const src = join(PACKAGE_ROOT, "src");
const moduleOf = (path) => path.split(/[/.]/)[0];
const rowOf = (name) => ROWS.findIndex((row) => row.includes(name));

const files = readdirSync(src, { recursive: true })
  .filter((path) => path.endsWith(".ts"))
  .map((path) => ({ path, text: readFileSync(join(src, path), "utf8") }));
const imports = files.flatMap(({ path, text }) =>
  [...text.matchAll(/(?:^(?:import|export|\}).* from |^import |\bimport\()"([^"]+)"/gm)].map(([, target]) => ({
    path,
    from: moduleOf(path),
    to: target.startsWith(".") ? moduleOf(relative(src, join(src, dirname(path), target))) : target,
    isOwn: target.startsWith("."),
  })),
);

test("every module has a row", () => {
  expect(imports.length).toBeGreaterThan(files.length);
  expect(files.filter(({ path }) => rowOf(moduleOf(path)) < 0).map(({ path }) => path)).toEqual([]);
});

test("a module imports only from the rows above its own", () => {
  const others = imports.filter(
    ({ isOwn, from, to }) => isOwn && from !== to && !(from === "index" && to === "library"),
  );
  expect(others.filter(({ from, to }) => rowOf(to) >= rowOf(from))).toEqual([]);
});

test("the engine names no adapter", () => {
  expect(imports.filter(({ from, to }) => from === "engine" && !["engine", "core"].includes(to))).toEqual([]);
});

/** What each file loads when it runs. Imports of types alone are gone by then. */
const loads = new Map(
  files.map(({ path, text }) => [
    path,
    [...text.matchAll(/^(?:(?:import|export) (?!type )[^;]*? from|import) "([^"]+)"/gm)].map(([, target]) =>
      target.startsWith(".") ? join(dirname(path), target).replace(/\.js$/, ".ts") : target,
    ),
  ]),
);

function loadedBy(path) {
  const loaded = new Set(loads.get(path));
  for (const one of loaded) for (const next of loads.get(one) ?? []) loaded.add(next);
  return loaded;
}

test("there is no import cycle", () => {
  expect(loadedBy("checks/judge.ts")).toContain("checks/tests/rules/suite.ts");
  expect(files.map(({ path }) => path).filter((path) => loadedBy(path).has(path))).toEqual([]);
});

test("no folder holds more than 35 files directly", () => {
  const folders = groupBy(files, ({ path }) => dirname(path));
  expect([...folders].filter(([, own]) => own.length > 35).map(([folder]) => folder)).toEqual([]);
});

test("core, views and every rules/ have no I/O, clock or randomness, and load nothing that has", () => {
  const isPure = (path) => ["core", "views"].includes(moduleOf(path)) || path.includes("/rules/");
  const isEffectful = (target) => (loads.has(target) ? !isPure(target) : target.startsWith("node:"));
  const pure = files.map(({ path }) => path).filter(isPure);
  expect(
    pure.flatMap((path) =>
      loads
        .get(path)
        .filter(isEffectful)
        .map((target) => ({ path, target })),
    ),
  ).toEqual([]);
  expect(imports.filter(({ path, to }) => isPure(path) && to.startsWith("node:"))).toEqual([]);
  const impure =
    /\bprocess\.(cwd|env\[|exit\(|std)|Date\.now\(|new Date\(\)|Math\.random\(|performance\.now|setTimeout\(/;
  expect(files.filter(({ path, text }) => isPure(path) && impure.test(text)).map(({ path }) => path)).toEqual([]);
});

test("only system starts processes", () => {
  expect(imports.filter(({ from, to }) => to === "node:child_process" && from !== "system")).toEqual([]);
});

test("`cbc --help` loads no library but those that describe its arguments", () => {
  const packages = new Set([...loadedBy("cli/main.ts")].filter((target) => !loads.has(target)));
  expect(packages).toEqual(new Set(["commander", "zod", "node:fs", "node:path", "node:url"]));
});

const LANGUAGE_FOLDER = /^languages\/(python|javascript|go|rust|java|shell)\//;
const linesOutsideLanguages = (pattern, isExempt) =>
  files
    .filter(({ path }) => !LANGUAGE_FOLDER.test(path) && !isExempt(path))
    .flatMap(({ path, text }) => text.split("\n").flatMap((line) => (pattern.test(line) ? { path, line } : [])));

test("outside its folder, nothing compares with a language's name", () => {
  const name = '"(python|javascript|typescript|tsx|go|rust|java|shell|bash)"';
  const comparison = new RegExp(`([=!]==|\\bcase) ${name}|${name} [=!]==|${name}\\]\\.includes\\(`, "i");
  expect(
    ['grammar === "python"', 'case "go":', '["go", "rust"].includes(name)'].every((line) => comparison.test(line)),
  ).toBe(true);
  // There, `go` is a word of a command.
  expect(linesOutsideLanguages(comparison, (path) => path.startsWith("runners/go/"))).toEqual([]);
});

test("the checks, the scan and the rules do not choose by a language's extension", () => {
  const extension = /endsWith\("[^"]*\.(pyi?|[jt]sx?|go|rs|java|sh)"\)|(?<!\w)\\\.\(?(pyi?\??|go|rs|java)[$|)]|\[jt\]s/;
  // These two are tables: of the kinds of file, and of the files that each linter reads.
  const tables = ["core/file-kind.ts", "checks/lint/tools.ts"];
  const isExempt = (path) => tables.includes(path) || !/^(core|checks|scan|library|config|languages)\//.test(path);
  expect(linesOutsideLanguages(extension, isExempt)).toEqual([]);
});

test("only the registry and the runners import from a language's folder", () => {
  const folder = /from "\.[^"]*\/(python|javascript|go|rust|java|shell)\//;
  expect(linesOutsideLanguages(folder, (path) => /^(runners\/|languages\/registry)/.test(path))).toEqual([]);
});

const linesOutsideRunners = (pattern) =>
  files
    .filter(({ path }) => moduleOf(path) !== "runners")
    .flatMap(({ path, text }) => text.split("\n").flatMap((line) => (pattern.test(line) ? { path, line } : [])));

test("outside its module, nothing compares with a runner's name", () => {
  const name = `"(${RUNNERS.map((runner) => runner.name).join("|")})"`;
  // A task file's oracle has a `kind`, and one of those is spelt like a runner.
  const byName = `(?<!kind )([=!]==|\\bcase) ${name}|${name} [=!]==`;
  const byField = String.raw`\brunner [=!]== |\.(test|includes|has)\(([\w.]+\.)?runner\)|\[[\w.]+\.runner\]`;
  const comparison = new RegExp(`${byName}|${byField}`);
  const samples = ['name === "go test"', 'case "jest":', "/jest|mocha/.test(runner)", "TABLE[check.runner]"];
  expect(samples.filter((line) => !comparison.test(line))).toEqual([]);
  expect(linesOutsideRunners(comparison)).toEqual([]);
});

test("outside runners/, a language's runner is reached only through the registry", () => {
  const modules = files.filter(({ text }) => /^export const \w+: Runner = /m.test(text)).map(({ path }) => path);
  expect(modules).toHaveLength(RUNNERS.length);
  const own = modules.filter((path) => !/exit-code|reports/.test(path)).map((path) => path.replace(/ts$/, "js"));
  expect(linesOutsideRunners(new RegExp(`/(${own.join("|")})"`))).toEqual([]);
});

test("each check is a folder with a check.ts, and a line in the registry", () => {
  const folders = files.flatMap(({ path }) => /^checks\/([^/]+)\/check\.ts$/.exec(path)?.[1] ?? []);
  expect(CHECKS.map(({ name }) => name).sort()).toEqual(folders.sort());
});
