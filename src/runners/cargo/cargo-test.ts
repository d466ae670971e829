import { join } from "node:path";
import { unique } from "../../core/collections.js";
import { kindOf } from "../../core/file-kind.js";
import { folderOf, isWithin, joinPath, nameOf } from "../../core/paths.js";
import type { Workspace } from "../../core/ports/workspace.js";
import { rust } from "../../languages/rust/index.js";
import { quote, rewriteCommands } from "../../system/process/shell.js";
import type { Detected, Project, Runner, RunRequest, Session } from "../runner.js";
import { resultsOf } from "./results.js";
import { type Diagnostic, readable, Transcript } from "./transcript.js";

interface RunMode {
  /** Only a single thread says which test it is in when the process ends. */
  oneThread: boolean;
  /** Cargo runs nothing unless every target that it was asked for compiles. */
  targetByTarget: boolean;
}

const CARGO_TEST = /\bcargo(\s+\+\S+)?\s+test\b/;
const HIDES_RESULTS =
  /\s(-q|--quiet|-v+|--verbose|--no-?capture|--no-fail-fast|--(message-format|format|color)[= ]\S+)(?=\s|$)/g;
const SELECTS_TARGETS = /\s--(lib|bins?|tests?|examples?|bench(es)?|all-targets|doc)(?=[\s=]|$)/;
const BUILD_SETTINGS =
  /(?<!\S)((-F|--(features|manifest-path|profile|target))[= ]("[^"]*"|'[^']*'|\S+)|--(all-features|no-default-features|release|offline|locked|frozen)\b)/g;

export const cargoTest: Runner = {
  name: "cargo test",
  language: rust,
  image: "rust:1",
  isSlowToStart: true,
  recognises: (words) => CARGO_TEST.test(words.map(nameOf).join(" ")),
  detect,
  installs: { "Cargo.toml": "cargo fetch" },
  select({ words, files }) {
    const start = words.indexOf("test") + 1;
    const settings = words.slice(start).join(" ").match(BUILD_SETTINGS) ?? [];
    const targets = integrationTests({ files });
    // A module of a larger target is found only by the command as it is.
    if (targets.length < files.length) return [...words];
    return [...words.slice(0, start), ...settings, "--workspace", ...targets];
  },
  prepare: async (request) => sessionFor(request, { oneThread: request.skip.length > 0, targetByTarget: false }),
};

export function cargoVariables({ cache }: Workspace): Record<string, string> {
  return {
    CARGO_TARGET_DIR: join(cache, "cargo"),
    CARGO_TERM_COLOR: "never",
    CARGO_TERM_QUIET: "false",
    CARGO_TERM_VERBOSE: "false",
  };
}

function sessionFor(request: RunRequest, mode: RunMode, known: readonly Diagnostic[] = []): Session {
  const transcript = new Transcript();
  // What failed to compile may be an example, which no later run builds.
  transcript.errors.push(...known);
  return {
    // Cargo names the program on one stream, and its tests report on the other.
    command: `exec 2>&1\n${withReportingFlags(request, mode)}`,
    env: {
      ...cargoVariables(request.workspace),
      ...(mode.oneThread ? { RUST_TEST_THREADS: "1" } : {}),
    },
    onLine: (line) => transcript.readLine(line),
    log: ({ output }) => readable(output),
    results: () => resultsOf(transcript, request),
    async fallback() {
      const { errors, programs } = transcript;
      if (errors.length > 0 && !mode.targetByTarget && !SELECTS_TARGETS.test(request.command))
        return sessionFor(request, { ...mode, targetByTarget: true }, errors);
      const hasCrashed = programs.some(({ stage }) => stage === "testing");
      return hasCrashed && !mode.oneThread ? sessionFor(request, { ...mode, oneThread: true }, errors) : null;
    },
  };
}

function withReportingFlags({ command, project, skip }: RunRequest, { targetByTarget }: RunMode): string {
  const skips = skip.map(({ titles }) => ` --skip ${quote(titles.join("::"))}`).join("");
  const targets = targetByTarget ? ["--lib", "--bins", ...integrationTests(project), "--doc"] : [""];
  return rewriteCommands(command, cargoTest.recognises, (text) => {
    const own = text.replace(HIDES_RESULTS, "");
    const ending = skips && `${/\s--(\s|$)/.test(own) ? "" : " --"} --exact${skips}`;
    const runs = targets.map(
      (target) =>
        own.replace(CARGO_TEST, (start) => `${start} --no-fail-fast --message-format=json ${target}`) + ending,
    );
    // A crate need not have every kind of target, so the exit code of these says nothing. Their errors are results.
    return targetByTarget ? `sh -c ${quote(`${runs.join("; ")}; true`)}` : runs.join("");
  });
}

function integrationTests({ files }: Pick<Project, "files">): string[] {
  const names = files.flatMap((path) => /(?:^|\/)tests\/([^/]+?)(?:\/main)?\.rs$/.exec(path)?.[1] ?? []);
  return unique(names).map((name) => `--test ${quote(name)}`);
}

/** Each workspace, and each crate that is in none. */
async function detect(project: Project): Promise<Detected[]> {
  const folders = project.files.filter((path) => nameOf(path) === "Cargo.toml").map(folderOf);
  const workspaces: string[] = [];
  const found: Detected[] = [];
  for (const cwd of folders.filter((folder) => kindOf(joinPath(folder, "lib.rs")) === "shipped").sort()) {
    const isWorkspace = /^\[workspace[\].]/m.test((await project.read(joinPath(cwd, "Cargo.toml"))) ?? "");
    if (!isWorkspace && workspaces.some((folder) => isWithin(folder, cwd))) continue;
    if (isWorkspace) workspaces.push(cwd);
    // nextest runs no doctests, which only a library has.
    const hasLibrary = project.files.some((path) => isWithin(cwd, path) && nameOf(path) === "lib.rs");
    const commands = project.files.includes(joinPath(cwd, ".config/nextest.toml"))
      ? ["cargo nextest run", ...(hasLibrary ? ["cargo test --doc"] : [])]
      : ["cargo test"];
    found.push(...commands.map((command) => ({ command: isWorkspace ? `${command} --workspace` : command, cwd })));
  }
  return found;
}
