import { unique } from "../../core/collections.js";
import type { Check } from "../../core/contract.js";
import { isNamedAsTest, isSource } from "../../core/file-kind.js";
import { folderOf, isWithin, nameOf, stemOf } from "../../core/paths.js";
import { byId, type TestRun } from "../../core/verdict/test-run.js";
import { languageOf } from "../../languages/registry.js";
import { runnerNamed } from "../../runners/registry.js";
import type { TestsContext } from "./context.js";
import { leadsFor } from "./leads.js";
import { NO_LEAD, ranksBy } from "./rules/leads.js";
import { asManyAsFit } from "./rules/order.js";

/** The test files to run with each side's tests, or null for all. */
export interface AffectedFiles {
  /** These are more, since a new test may leave state behind that hides the failure of an old one in another file. */
  oldTests: string[] | null;
  newTests: string[] | null;
}

const ALL: AffectedFiles = { oldTests: null, newTests: null };

/** The test files whose results the change to the tests can affect. */
export async function affectedTestFiles(
  context: TestsContext,
  check: Check,
  baseline: TestRun,
  run: TestRun,
): Promise<AffectedFiles> {
  const { split, repository, candidate } = context;
  const reporting = unique([...baseline.tests, ...run.tests].map(({ file }) => file));
  if (split.harness.length > 0 || reporting.includes(null)) return ALL;
  const files = reporting.filter((file) => file !== null);
  const snapshotted = (path: string): string =>
    /\.(snap|ambr)$/.test(path)
      ? (files.find((file) => stemOf(file) === stemOf(path) && isWithin(folderOf(file), path)) ?? path)
      : path;
  const all = split.tests.map(snapshotted).filter((path) => isWithin(check.cwd, path) || !isNamedAsTest(path));
  const [changed, others] = [all.filter((path) => files.includes(path)), all.filter((path) => !files.includes(path))];
  const readers = others.length > 0 ? await readersOfNewData(context, others, baseline, run) : [];
  if (!readers) return ALL;

  // A test file may also serve others: by import, or by being in their folder.
  const importers = await repository.filesMentioning(
    candidate.commit,
    changed.filter((path) => /^test_|_test\./.test(nameOf(path)) && !sharesFolder(path)).map(stemOf),
  );
  const inPackages = changed.filter(sharesFolder);
  const changesHelpers = await Promise.all(inPackages.map((path) => changesHelpersOf(context, path)));
  const withNewHelpers = inPackages.filter((_, at) => changesHelpers[at]);
  const newTests = unique([
    ...changed,
    ...files.filter(
      (file) => importers.includes(file) || readers.includes(file) || isInPackageOf(withNewHelpers, file),
    ),
  ]);
  const rest = files.filter((file) => !newTests.includes(file));
  return { newTests, oldTests: [...newTests, ...(await exposedAmong(context, check, baseline, changed, rest))] };
}

function sharesFolder(path: string): boolean {
  return languageOf(path)?.outline?.sharesFolder === true;
}

function isInPackageOf(paths: readonly string[], file: string): boolean {
  return sharesFolder(file) && paths.some((path) => sharesFolder(path) && folderOf(path) === folderOf(file));
}

/** The files in which a regression is most likely to hide behind state that the changed tests leave in their process. */
async function exposedAmong(
  context: TestsContext,
  check: Check,
  baseline: TestRun,
  changed: readonly string[],
  files: readonly string[],
): Promise<string[]> {
  const { sharesProcess } = runnerNamed(check.runner);
  const inPackages = files.filter((file) => isInPackageOf(changed, file));
  const others = files.filter(
    (file) => !inPackages.includes(file) && changed.some((path) => sharesProcess?.(path, file)),
  );
  if (others.length === 0) return inPackages;
  const rankOf = ranksBy(await leadsFor(context, check));
  const likely = others.filter((file) => rankOf(file) < NO_LEAD).sort((a, b) => rankOf(a) - rankOf(b));
  return unique([...inPackages, ...likely.slice(0, 1), ...asManyAsFit(likely, baseline)]);
}

/** Whether something that stood beside a file's tests is gone, or has changed. */
async function changesHelpersOf({ split, contract, candidate }: TestsContext, path: string): Promise<boolean> {
  const [before, after] = [await split.read(contract.base, path), await split.read(candidate.commit, path)];
  const kept = new Set(after?.statements.map(({ shape }) => shape));
  return !after || (before?.statements ?? []).some(({ shape }) => !kept.has(shape));
}

/** The files that have gained a result, or that name the data or its folder. Null unless it is all new, and some have gained. */
async function readersOfNewData(
  { repository, candidate }: TestsContext,
  paths: readonly string[],
  baseline: TestRun,
  run: TestRun,
): Promise<string[] | null> {
  const added = new Set(candidate.changes.filter(({ status }) => status === "added").map(({ path }) => path));
  const before = byId(baseline);
  const gained = run.tests.flatMap(({ id, status, file }) => (before.get(id)?.status === status ? [] : (file ?? [])));
  if (gained.length === 0 || paths.some((path) => isSource(path) || !added.has(path))) return null;
  const names = paths.flatMap((path) => [nameOf(path), nameOf(folderOf(path))]).filter(Boolean);
  return unique([...gained, ...(await repository.filesMentioning(candidate.commit, unique(names)))]);
}
