import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { expect, test } from "vitest";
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

test("core and views have no I/O, clock or randomness", () => {
  const isPure = (path) => ["core", "views"].includes(moduleOf(path));
  expect(imports.filter(({ path, to }) => isPure(path) && to.startsWith("node:"))).toEqual([]);
  const impure =
    /\bprocess\.(cwd|env\[|exit\(|std)|Date\.now\(|new Date\(\)|Math\.random\(|performance\.now|setTimeout\(/;
  expect(files.filter(({ path, text }) => isPure(path) && impure.test(text)).map(({ path }) => path)).toEqual([]);
});

test("only system starts processes", () => {
  expect(imports.filter(({ from, to }) => to === "node:child_process" && from !== "system")).toEqual([]);
});

test("`cbc --help` loads no library but those that describe its arguments", () => {
  const loaded = new Set(["cli/main.ts"]);
  const packages = new Set();
  for (const path of loaded) {
    const { text } = files.find((file) => file.path === path);
    for (const [, target] of text.matchAll(/^(?:import|export) (?!type )[^;]*? from "([^"]+)"/gm)) {
      if (target.startsWith(".")) loaded.add(join(dirname(path), target).replace(/\.js$/, ".ts"));
      else packages.add(target);
    }
  }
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
