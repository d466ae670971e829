import { unique } from "../../core/collections.js";
import type { Check } from "../../core/contract.js";
import { isNamedAsTest, isSource } from "../../core/file-kind.js";
import { folderOf, isWithin, nameOf, stemOf } from "../../core/paths.js";
import { byId, type TestRun } from "../../core/verdict/test-run.js";
import { changesWhatIsShared } from "../../languages/outline/added-tests.js";
import { languageOf } from "../../languages/registry.js";
import type { TestsContext } from "./context.js";

/** The test files whose results the change to the tests can affect, or null for all. */
export async function affectedTestFiles(
  context: TestsContext,
  check: Check,
  baseline: TestRun,
  run: TestRun,
): Promise<string[] | null> {
  const { split, repository, candidate } = context;
  const reporting = unique([...baseline.tests, ...run.tests].map(({ file }) => file));
  if (split.harness.length > 0 || reporting.includes(null)) return null;
  const files = reporting.filter((file) => file !== null);
  const snapshotted = (path: string): string =>
    /\.(snap|ambr)$/.test(path)
      ? (files.find((file) => stemOf(file) === stemOf(path) && isWithin(folderOf(file), path)) ?? path)
      : path;
  const all = split.tests.map(snapshotted).filter((path) => isWithin(check.cwd, path) || !isNamedAsTest(path));
  const [changed, others] = [all.filter((path) => files.includes(path)), all.filter((path) => !files.includes(path))];
  const readers = others.length > 0 ? await readersOfNewData(context, others, baseline, run) : [];
  if (!readers) return null;

  // A test file may also serve others: by name, or by being in their package.
  const mayBeNamed = (path: string): boolean =>
    /^test_|_test\./.test(nameOf(path)) || languageOf(path)?.outline?.sharesFolder === true;
  const namers = await repository.filesMentioning(candidate.commit, changed.filter(mayBeNamed).map(stemOf));
  const packages: string[] = [];
  for (const path of changed) if (await changesItsPackage(context, path)) packages.push(folderOf(path));
  const isServed = (file: string): boolean =>
    namers.includes(file) || readers.includes(file) || packages.includes(folderOf(file));
  return unique([...changed, ...files.filter(isServed)]);
}

async function changesItsPackage({ split, contract, candidate }: TestsContext, path: string): Promise<boolean> {
  if (!languageOf(path)?.outline?.sharesFolder) return false;
  const [before, after] = [await split.read(contract.base, path), await split.read(candidate.commit, path)];
  return !after || changesWhatIsShared(before, after);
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
