// Which of a crate's targets, and which tests in them, a run of some files needs.
import { unique } from "../../core/collections.js";
import { folderOf, nameOf, stemOf } from "../../core/paths.js";
import { MAX_NAMED_TESTS, type TestResult } from "../../core/verdict/test-run.js";
import { quote } from "../../system/process/shell.js";
import type { Project, RunRequest } from "../runner.js";

/** One call of `cargo test`. */
export interface Invocation {
  /** The flags for each. With none, Cargo chooses. */
  targets: string[];
  /** Only tests with one of these in their names run. With none, all do. */
  filters: string[];
}

const INTEGRATION_TEST = /(?:^|\/)tests\/([^/]+?)(?:\/main)?\.rs$/;
const EVERY_INTEGRATION_TEST = "--test '*'";
const MODULE = /(^|\/)src\/.*\.rs$/;
const MODULE_DECLARATION = /^(?:pub )?mod (?:r#)?(\w+);/gm;
const TARGET_ROOT = /\/(lib|main|bin\/[^/]+)\.rs$/;

export function integrationTests(files: readonly string[]): string[] {
  const names = files.flatMap((path) => INTEGRATION_TEST.exec(path)?.[1] ?? []);
  return unique(names).map((name) => `--test ${quote(name)}`);
}

export function areModulesOfOneCrate(one: string, other: string): boolean {
  return MODULE.test(one) && MODULE.test(other) && one.replace(MODULE, "") === other.replace(MODULE, "");
}

export function allTargets({ files }: Project): string[] {
  return ["--lib", "--bins", ...integrationTests(files), "--doc"];
}

/** The same targets, each under its own name. */
export function expandTargets(targets: readonly string[], { files }: Project): string[] {
  return targets.flatMap((target) => (target === EVERY_INTEGRATION_TEST ? integrationTests(files) : target));
}

/** Null where a file's place does not tell its target. Cargo's usual layout is assumed, so the caller checks the outcome. */
export async function invocationsFor(
  files: readonly string[],
  only: RunRequest["only"],
  project: Project,
): Promise<Invocation[] | null> {
  const modules = files.filter((path) => MODULE.test(path));
  const testModules = await declaredAsModules(
    files.filter((path) => !MODULE.test(path)),
    project,
  );
  const integration = files.filter((path) => !modules.includes(path) && !testModules.includes(path));
  if (files.length === 0 || !integration.every((path) => INTEGRATION_TEST.test(path))) return null;
  const hasLibrary = project.files.some((path) => nameOf(path) === "lib.rs");
  const texts = await Promise.all(modules.map((path) => project.read(path)));
  const documented = modules.filter((_, at) => hasLibrary && /```|include_str!/.test(texts[at] ?? ""));
  const unit = {
    targets: hasLibrary ? ["--lib", "--bins"] : ["--bins"],
    filters: modules.some((path) => TARGET_ROOT.test(path)) ? [] : modules.map(filterFor),
  };
  const invocations = [
    { ...unit, files: modules, isDoc: false },
    { targets: integrationTests(integration), filters: [], files: integration, isDoc: false },
    // Only Cargo knows what the target that holds them is called.
    { targets: [EVERY_INTEGRATION_TEST], filters: testModules.map(filterFor), files: testModules, isDoc: false },
    { targets: ["--doc"], filters: documented.map(nameOf), files: documented, isDoc: true },
  ];
  return invocations.flatMap(({ targets, filters, files: own, isDoc }) => {
    const tests = only?.filter((test) => own.includes(test.file ?? "") && isDoctest(test) === isDoc);
    if (own.length === 0 || tests?.length === 0) return [];
    return { targets, filters: tests && tests.length <= MAX_NAMED_TESTS ? unique(tests.map(filterForTest)) : filters };
  });
}

function isDoctest({ titles }: TestResult): boolean {
  return titles[0] === "doctest";
}

/** A doctest is named after its file and its item, and that of a whole crate has no item. */
function filterForTest(test: TestResult): string {
  const [, item = "crate"] = test.titles;
  if (!isDoctest(test)) return test.titles.join("::");
  return item === "crate" ? nameOf(test.file ?? "") : item;
}

function moduleNameOf(path: string): string {
  return stemOf(path) === "mod" ? nameOf(folderOf(path)) : stemOf(path);
}

function filterFor(path: string): string {
  return `${moduleNameOf(path)}::`;
}

/** Those that a file of their folder, or of the one above, makes part of its own target. */
async function declaredAsModules(paths: readonly string[], project: Project): Promise<string[]> {
  const folders = paths.flatMap((path) => [folderOf(path), folderOf(folderOf(path))]);
  const near = project.files.filter((path) => path.endsWith(".rs") && folders.includes(folderOf(path)));
  const texts = await Promise.all(near.map((path) => project.read(path)));
  const declared = new Set([...texts.join("\n").matchAll(MODULE_DECLARATION)].map(([, name]) => name));
  return paths.filter((path) => declared.has(moduleNameOf(path)));
}
