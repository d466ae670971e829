import { type FileChange, touchedPaths } from "../../core/change.js";
import { isSource, kindOf } from "../../core/file-kind.js";
import { memoised, withLazy } from "../../core/memoised.js";
import type { FileEdit } from "../../core/ports/repository.js";
import { readSource, type Source } from "../../languages/outline/outline.js";
import { languageOf, splitterOf } from "../../languages/registry.js";
import { projectAt } from "../../runners/detect.js";
import type { CheckContext } from "../check.js";
import { documentsInUse } from "../content/documents.js";
import { type ApiChange, apiChangeOf } from "./rules/api-change.js";
import { type CheckFiles, filesOfCheck, setupFilesAmong } from "./scripts.js";
import { shippedAmong } from "./shipped.js";
import { type ChangedFile, changedFilesIn } from "./watching.js";

export interface ChangedCode {
  change: FileChange;
  isShipped: boolean;
  before: Source | null;
  after: Source | null;
}

/** A change, taken apart into the code and what tests it. */
export interface SplitChange {
  /** Paths whose tests changed, under both names where they moved. */
  tests: string[];
  harness: string[];
  /** Source files that are neither tests nor harness. */
  code: ChangedCode[];
  /** Every file on the code's side but documentation: source, data, configuration, and documents that are read. */
  nonTestPaths: string[];
  /** The changed paths, and the files that read a changed document. */
  affected: string[];
  api: ApiChange;
  /** The shipped files that a test has to load, each with the statements that it has to run. */
  changedFiles: ChangedFile[];
  /** Commits that mix the two sides. */
  oldTestsOnNewCode: string;
  newTestsOnOldCode: string;
  filesByCheck: ReadonlyMap<string, CheckFiles>;
  read: (commit: string, path: string) => Promise<Source | null>;
}

/** The lines of one version of a file that the other does not have anywhere. */
export function linesOnlyIn(source: Source | null, other: Source | null): string[] {
  const theirs = new Set(other?.text.split("\n"));
  return source?.text.split("\n").filter((line) => !theirs.has(line)) ?? [];
}

/** Those of a commit's files that can be read, by their paths. */
export async function outlinesAt(
  { read }: SplitChange,
  commit: string,
  paths: readonly string[],
): Promise<Map<string, Source>> {
  const sources = await Promise.all(paths.map((path) => read(commit, path)));
  return new Map(sources.flatMap((source) => (source ? [[source.path, source] as const] : [])));
}

export async function splitChange({
  contract,
  candidate,
  repository,
}: Pick<CheckContext, "contract" | "candidate" | "repository">): Promise<SplitChange> {
  const [base, head] = [contract.base, candidate.commit];
  const paths = touchedPaths(candidate.changes);
  const project = await projectAt(repository, base);
  const filesByCheck = new Map(
    await Promise.all(contract.checks.map(async (check) => [check.name, await filesOfCheck(project, check)] as const)),
  );
  // A file that the task names as its target is under test, whatever runs it.
  const scripts = [...filesByCheck.values()]
    .flatMap((files) => files.scripts)
    .filter((path) => !contract.allowed_files.includes(path) || kindOf(path) === "test");
  const harnessFiles = [
    ...[...filesByCheck.values()].flatMap(({ makefile }) => makefile ?? []),
    ...(await setupFilesAmong(project, paths, contract.checks)),
  ];

  const tests = paths.filter(
    (path) => scripts.includes(path) || (kindOf(path) === "test" && !harnessFiles.includes(path)),
  );
  const harness = paths.filter((path) => harnessFiles.includes(path) || kindOf(path) === "harness");
  const testAndHarnessPaths = [...tests, ...harness];
  const withOldTests: FileEdit[] = testAndHarnessPaths.map((path) => ({ path, from: base }));
  const withNewTests: FileEdit[] = testAndHarnessPaths.map((path) => ({ path, from: head }));

  const rest = candidate.changes.filter((change) =>
    touchedPaths([change]).some((path) => !testAndHarnessPaths.includes(path)),
  );
  const onlyTests = new Set<string>();
  for (const { path, old_path, status } of rest) {
    const splitter = splitterOf(path);
    if (!splitter || old_path === null || status === "deleted" || testAndHarnessPaths.includes(path)) continue;
    const [before, after] = [(await repository.read(base, old_path)) ?? "", (await repository.read(head, path)) ?? ""];
    const [oldTests, newTests] = [await splitter.mix(after, before), await splitter.mix(before, after)];
    if (oldTests === after && newTests === before) continue;
    (splitter.holds === "tests" ? tests : harness).push(path);
    withOldTests.push({ path, content: oldTests });
    withNewTests.push({ path: old_path, content: newTests });
    if (oldTests === before) onlyTests.add(path);
  }

  const read = memoised(async (commit: string, path: string): Promise<Source | null> => {
    const text = await repository.read(commit, path);
    return text === null ? null : readSource(path, text);
  });
  for (const path of tests.filter((name) => languageOf(name)?.outline?.testMain)) {
    const mains = [await read(base, path), await read(head, path)].map(
      (source) => source?.language.outline.testMain?.(source.root)?.text,
    );
    if (mains[0] !== mains[1]) harness.push(path);
  }
  const shipped = await shippedAmong(repository, head, touchedPaths(rest));
  const code: ChangedCode[] = [];
  for (const change of rest.filter(({ path }) => isSource(path))) {
    code.push({
      change,
      isShipped: shipped.has(change.path),
      before: change.old_path === null ? null : await read(base, change.old_path),
      after: await read(head, change.path),
    });
  }
  const nonTestPaths = rest.map(({ path }) => path).filter((path) => !onlyTests.has(path));
  const documents = await documentsInUse({ repository, candidate });
  const split = {
    tests,
    harness,
    code,
    nonTestPaths: nonTestPaths.filter((path) => kindOf(path) !== "docs" || documents.has(path)),
    affected: [...paths, ...[...documents.values()].flat()],
    changedFiles: changedFilesIn(code),
    oldTestsOnNewCode: nonTestPaths.length === 0 ? base : await repository.edit(head, withOldTests),
    newTestsOnOldCode: nonTestPaths.length === 0 ? head : await repository.edit(base, withNewTests),
    filesByCheck,
    read,
  };
  return withLazy(split, { api: () => apiChangeOf(code) });
}
