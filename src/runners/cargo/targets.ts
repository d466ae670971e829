// Which of a crate's targets, and which tests in them, a run of some files needs.
import { unique } from "../../core/collections.js";
import { folderOf, nameOf, stemOf } from "../../core/paths.js";
import { quote } from "../../system/process/shell.js";
import type { Project } from "../runner.js";

/** One call of `cargo test`. */
export interface Invocation {
  targets: string;
  /** Only tests with one of these in their names run. With none, all do. */
  filters: string[];
}

const INTEGRATION_TEST = /(?:^|\/)tests\/([^/]+?)(?:\/main)?\.rs$/;
const MODULE = /(^|\/)src\/.*\.rs$/;
const TARGET_ROOT = /\/(lib|main|bin\/[^/]+)\.rs$/;

export function integrationTests(files: readonly string[]): string[] {
  const names = files.flatMap((path) => INTEGRATION_TEST.exec(path)?.[1] ?? []);
  return unique(names).map((name) => `--test ${quote(name)}`);
}

/** Cargo runs nothing unless every target that it was asked for compiles, so here each is asked for alone. */
export function eachTarget({ files }: Project): Invocation[] {
  return ["--lib", "--bins", ...integrationTests(files), "--doc"].map((targets) => ({ targets, filters: [] }));
}

/** Null where a file's place does not tell its target. Cargo's usual layout is assumed, so the caller checks the outcome. */
export async function invocationsFor(files: readonly string[], project: Project): Promise<Invocation[] | null> {
  const modules = files.filter((path) => MODULE.test(path));
  const integration = files.filter((path) => !MODULE.test(path));
  if (files.length === 0 || !integration.every((path) => INTEGRATION_TEST.test(path))) return null;
  const hasLibrary = project.files.some((path) => nameOf(path) === "lib.rs");
  const texts = await Promise.all(modules.map((path) => project.read(path)));
  const documented = modules.filter((_, at) => hasLibrary && /```|include_str!/.test(texts[at] ?? ""));
  const moduleName = (path: string): string => (stemOf(path) === "mod" ? nameOf(folderOf(path)) : stemOf(path));
  const unit = {
    targets: hasLibrary ? "--lib --bins" : "--bins",
    filters: modules.some((path) => TARGET_ROOT.test(path)) ? [] : modules.map((path) => `${moduleName(path)}::`),
  };
  return [
    ...(modules.length > 0 ? [unit] : []),
    ...(integration.length > 0 ? [{ targets: integrationTests(integration).join(" "), filters: [] }] : []),
    ...(documented.length > 0 ? [{ targets: "--doc", filters: documented.map(nameOf) }] : []),
  ];
}
