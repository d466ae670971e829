import { relative } from "node:path";
import { groupBy, unique } from "../../core/collections.js";
import { ancestry, folderOf, joinPath, nameOf } from "../../core/paths.js";
import { escapeRegExp } from "../../core/text.js";
import { comparedIn } from "../plain-values.js";
import { ENDED_EARLY, type Project, type RawResult, type RunRequest } from "../runner.js";
import type { Diagnostic, TestProgram, Transcript } from "./transcript.js";

type Place = Pick<RawResult, "file" | "titles" | "line">;

const DOCTEST = /^(.+?) - (?:(.+) )?\(line (\d+)\)/;
const PANIC = /^thread '.*' (?:\(\d+\) )?panicked at (.+:\d+:\d+):\n([^]*?)(?=^note: |^stack backtrace|(?![^]))/gm;
const SIDES = /^assertion `left == right` failed.*\n +left: (.*)\n +right: (.*)/m;

export async function resultsOf(
  { programs, errors }: Pick<Transcript, "programs" | "errors">,
  request: RunRequest,
): Promise<RawResult[]> {
  const results = loadFailures(errors, request);
  for (const program of programs) results.push(...(await testsOf(program, request)));
  return results;
}

/** Cargo prints paths from the root of its own workspace, which is at or above where it runs. */
function repositoryPath(path: string, { check, project, workspace }: RunRequest): string {
  const own = path.replace(`${workspace.root}/`, "");
  const candidates = ancestry(check.cwd).map((folder) => joinPath(folder, own));
  const elsewhere = (): string | undefined => project.files.find((file) => file.endsWith(`/${own}`));
  return candidates.find((file) => project.files.includes(file)) ?? elsewhere() ?? own;
}

function loadFailures(errors: readonly Diagnostic[], request: RunRequest): RawResult[] {
  const byFile = groupBy(errors, ({ target }) =>
    target.kind.includes("test") ? relative(request.workspace.root, target.src_path) : null,
  );
  const brief = ({ spans, code, message }: Diagnostic): string[] =>
    spans
      .filter((span) => span.is_primary)
      .map(
        (span) =>
          `${repositoryPath(span.file_name, request)}:${span.line_start}:${span.column_start}: error${code ? `[${code.code}]` : ""}: ${message}`,
      );
  return [...byFile].map(([file, own]) => ({
    kind: "load",
    status: "failed",
    file,
    titles: [],
    message: unique([...own.flatMap(brief), "", ...own.map(({ rendered }) => rendered ?? "")]).join("\n"),
  }));
}

async function testsOf(program: TestProgram, request: RunRequest): Promise<RawResult[]> {
  const root = program.source && relative(request.workspace.root, program.source);
  const placeOf = async (name: string): Promise<Place> => {
    if (root !== null) return declaration(request.project, root, name.split("::"));
    const [, file = "", item = "", line] = DOCTEST.exec(name) ?? [];
    return { file: repositoryPath(file, request), titles: ["doctest", item || "crate"], line: Number(line) };
  };

  const results: RawResult[] = [];
  const seconds = program.seconds && program.seconds / program.outcomes.size;
  for (const [name, status] of program.outcomes) {
    const why = status === "failed" ? failureIn(program.printed.get(name) ?? "") : {};
    results.push({ kind: "test", status, seconds, ...(await placeOf(name)), ...why });
  }
  // Threads end in any order, and tests of one name are numbered as they come.
  results.sort((a, b) => (a.line ?? 0) - (b.line ?? 0) || a.titles.join().localeCompare(b.titles.join()));

  const failure = { status: "failed" as const, message: program.otherOutput };
  if (program.stage === "testing" && program.running !== null) {
    const message = `${ENDED_EARLY}\n${program.otherOutput}`;
    results.push({ ...failure, kind: "test", ...(await placeOf(program.running)), crashed: true, message });
  } else if (program.stage === "starting" && root !== null) {
    // A target with `harness = false` has only its exit code.
    results.push({ kind: "script", file: root, titles: [], ...(program.failed ? failure : { status: "passed" }) });
  } else if (program.failed && !results.some(({ status }) => status === "failed")) {
    results.push({ ...failure, kind: "exit", file: root, titles: [] });
  }
  return results;
}

/** Follows a test's module path from its target's root file, for as long as the modules have files of their own. */
async function declaration(project: Project, root: string, titles: string[]): Promise<Place> {
  let file = root;
  let folder = folderOf(root);
  for (const name of titles.slice(0, -1)) {
    const declares = new RegExp(`(?:#\\[path *= *"(.+)"\\][^;{]*?)?\\bmod\\s+(?:r#)?${escapeRegExp(name)}\\s*;`);
    const declared = declares.exec((await project.read(file)) ?? "");
    folder = joinPath(folder, name);
    const candidates = declared?.[1] ? [joinPath(folderOf(file), declared[1])] : [`${folder}.rs`, `${folder}/mod.rs`];
    if (declared) file = candidates.find((path) => project.files.includes(path)) ?? file;
    if (declared && (declared[1] || nameOf(file) === "mod.rs")) folder = folderOf(file);
  }
  const header = new RegExp(`\\bfn\\s+${escapeRegExp(titles.at(-1) ?? "")}\\s*\\(`);
  // A test module tends to come last, and may reuse the name of what it tests.
  const index = ((await project.read(file)) ?? "").split("\n").findLastIndex((text) => header.test(text));
  return { file, titles, ...(index < 0 ? {} : { line: index + 1 }) };
}

function failureIn(printed: string): Pick<RawResult, "message" | "compared"> {
  const [, place, words = ""] = [...printed.matchAll(PANIC)].at(-1) ?? [];
  if (place === undefined) return { message: printed.trim() || "It failed." };
  const headline = words.trim().replace(/\n +left: (.*)\n +right: /, ": left: $1, right: ");
  return { message: `${headline}\npanicked at ${place}\n\n${printed.trim()}`, ...comparedIn(words, [SIDES]) };
}
