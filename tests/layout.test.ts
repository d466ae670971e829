import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { expect, test } from "vitest";
import { PACKAGE_ROOT } from "../src/system/installation.js";

const ROWS = [
  ["core"],
  ["system", "views"],
  ["languages", "runners"],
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
