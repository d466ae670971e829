import { join } from "node:path";
import { unique } from "../../core/collections.js";
import { kindOf } from "../../core/file-kind.js";
import { folderOf, isWithin, joinPath, nameOf } from "../../core/paths.js";
import type { Workspace } from "../../core/ports/workspace.js";
import { rust } from "../../languages/rust/index.js";
import { quote, rewriteCommands } from "../../system/process/shell.js";
import type { Detected, Project, RawResult, Runner, RunRequest, Session } from "../runner.js";
import { resultsOf } from "./results.js";
import {
  allTargets,
  areModulesOfOneCrate,
  expandTargets,
  type Invocation,
  integrationTests,
  invocationsFor,
} from "./targets.js";
import { type Diagnostic, readable, Transcript } from "./transcript.js";

interface RunMode {
  /** Only a single thread says which test it is in when the process ends. */
  oneThread: boolean;
  /** After an error of the compiler's, so that the other targets run. */
  targetByTarget: boolean;
  narrowed: Invocation[] | null;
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
  buildsPerWorkspace: true,
  runsTestsInParallel: true,
  sharesProcess: areModulesOfOneCrate,
  hidesOrder: true,
  recognises: (words) => CARGO_TEST.test(words.map(nameOf).join(" ")),
  detect,
  canNarrow: choosesNoTests,
  installs: { "Cargo.toml": "cargo fetch" },
  select({ words, files }) {
    const start = words.indexOf("test") + 1;
    const settings = words.slice(start).join(" ").match(BUILD_SETTINGS) ?? [];
    const targets = integrationTests(files);
    // A module of a larger target is found only by the command as it is.
    if (targets.length < files.length) return [...words];
    return [...words.slice(0, start), ...settings, "--workspace", ...targets];
  },
  async prepare(request) {
    const { files, only, project, command, skip } = request;
    const narrowed = files && choosesNoTests(command) ? await invocationsFor(files, only, project) : null;
    return sessionFor(request, { oneThread: skip.length > 0, targetByTarget: false, narrowed });
  },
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
      const isOneByOne =
        mode.targetByTarget ||
        mode.narrowed?.every(({ targets }) => expandTargets(targets, request.project).length === 1);
      if (errors.length > 0 && !isOneByOne && !SELECTS_TARGETS.test(request.command))
        return sessionFor(request, { ...mode, targetByTarget: true }, errors);
      const hasCrashed = programs.some(({ stage }) => stage === "testing");
      if (hasCrashed) return mode.oneThread ? null : sessionFor(request, { ...mode, oneThread: true }, errors);
      const isTooNarrow =
        mode.narrowed &&
        errors.length === 0 &&
        !(await hasResultsOfEach(request, await resultsOf(transcript, request)));
      return isTooNarrow ? sessionFor(request, { ...mode, narrowed: null }) : null;
    },
  };
}

function withReportingFlags({ command, project, skip }: RunRequest, { targetByTarget, narrowed }: RunMode): string {
  const skips = skip.map(({ titles }) => `--skip ${quote(titles.join("::"))}`);
  const wanted = narrowed ?? [{ targets: targetByTarget ? allTargets(project) : [], filters: [] }];
  // Cargo runs nothing unless every target that it was asked for compiles.
  const invocations = targetByTarget
    ? wanted.flatMap(({ targets, filters }) =>
        expandTargets(targets, project).map((one) => ({ targets: [one], filters })),
      )
    : wanted;
  return rewriteCommands(command, cargoTest.recognises, (text) => {
    const own = text.replace(HIDES_RESULTS, "");
    const runs = invocations.map(({ targets, filters }) => {
      const forTests = skips.length > 0 ? ["--exact", ...skips] : filters.map(quote);
      const start = own.replace(
        CARGO_TEST,
        (words) => `${words} --no-fail-fast --message-format=json ${targets.join(" ")}`,
      );
      return [start, ...(forTests.length > 0 && !/\s--(\s|$)/.test(own) ? ["--"] : []), ...forTests].join(" ");
    });
    // A crate need not have every kind of target, so the exit code of these says nothing. Their errors are results.
    return runs.length > 1 ? `sh -c ${quote(`${runs.join("; ")}; true`)}` : runs.join("");
  });
}

/** Whether the command leaves the choice of tests to Cargo. */
function choosesNoTests(command: string): boolean {
  const rest = command
    .replace(/^[^]*?\bcargo\b.*?\btest\b/, "")
    .replace(BUILD_SETTINGS, "")
    .replace(HIDES_RESULTS, "");
  return /^(\s+(--workspace|--all|(-p|--package|--exclude)[= ]\S+))*\s*$/.test(rest);
}

async function hasResultsOfEach({ files, only, project }: RunRequest, results: readonly RawResult[]): Promise<boolean> {
  const wanted = only ? unique(only.flatMap(({ file }) => file ?? [])) : (files ?? []);
  const missing = wanted.filter((path) => !results.some(({ file }) => file === path));
  const texts = await Promise.all(missing.map((path) => project.read(path)));
  return !texts.some((text) => /#\[[\w:]*test/.test(text ?? "")) && results.some(({ kind }) => kind !== "exit");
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
