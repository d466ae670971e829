import { touchedPaths } from "../../core/change.js";
import { declaresDependencies, isSource, kindOf } from "../../core/file-kind.js";
import { folderOf, isWithin, nameOf } from "../../core/paths.js";
import type { Evidence } from "../../core/verdict/verdict.js";
import { moduleNameOf } from "../references/rules/mentions.js";
import type { TestsContext } from "./context.js";
import { type BlockedTest, blockedFindings, blockedGaps } from "./rules/lacks.js";
import { changedNames, namesOf, type Reach, usesAny } from "./rules/reach.js";
import { testSourceOf } from "./rules/suite.js";
import { outlinesAt } from "./split-change.js";

const MAX_CALLER_DEPTH = 4;
const MAX_FILES_READ = 200;

/**
 * Tests that cannot run leave the change unproven if they bear on it. `untested` are the changed files that the other
 * tests do not run in full: a test that the user can run, and we cannot, may be the one that does.
 */
export async function judgeBlockedTests(
  context: TestsContext,
  blocked: readonly BlockedTest[],
  untested: readonly string[],
): Promise<Evidence> {
  if (blocked.length === 0) return {};
  const reach = await reachOf(context);
  const bearing = new Set<BlockedTest>();
  for (const one of blocked) {
    const { check, lack } = one;
    const runsForUser = lack.isCertain && lack.kind !== "package" && lack.kind !== "network";
    const hasGap = untested.some((path) => isWithin(check.cwd, path));
    // Isolation cuts off the internet on purpose. One test that goes there must not hold up all that the others cover.
    if (lack.kind === "network" && lack.isCertain && !hasGap && one.test.kind === "test") continue;
    if ((runsForUser && hasGap) || (await bearsOnChange(context, one, reach))) bearing.add(one);
  }
  return {
    findings: blockedFindings([...bearing]),
    not_checked: blockedGaps(blocked.filter((one) => !bearing.has(one))),
  };
}

async function bearsOnChange(
  { split, repository, candidate }: TestsContext,
  { check, test }: BlockedTest,
  reach: Reach,
): Promise<boolean> {
  const { file } = test;
  const code = split.code.filter(({ isShipped }) => isShipped).map(({ change }) => change.path);
  if (split.nonTestPaths.length === 0) return split.tests.some((path) => isWithin(file ?? check.cwd, path));
  if (file === null)
    return [...code, ...split.nonTestPaths.filter(declaresDependencies)].some((path) => isWithin(check.cwd, path));
  // A package that does not build is reported by its folder.
  if (code.some((path) => path === file || folderOf(path) === file)) return true;
  const inFolder = (await repository.files(candidate.commit)).filter((path) => folderOf(path) === file);
  const outlines = await outlinesAt(split, candidate.commit, [file, ...inFolder.filter(isSource)]);
  const source = test.kind === "test" ? testSourceOf(test, { outlines }) : undefined;
  const wholeFiles = [...outlines.values()].map((outline) => outline.asScript());
  if (!source) return wholeFiles.length === 0 || wholeFiles.some((whole) => usesAny(whole, reach));
  return (
    usesAny(source, reach) ||
    source.titles.some((title) => reach.names.has(title)) ||
    wholeFiles.some((whole) => usesAny(whole, { ...reach, names: new Set() }))
  );
}

/** Follows the changed declarations to their callers, and theirs, by name. */
async function reachOf({ split, repository, candidate }: TestsContext): Promise<Reach> {
  const reach = {
    names: new Set<string>(),
    files: touchedPaths(candidate.changes)
      .filter((path) => !isSource(path) && kindOf(path) === "support")
      .map(nameOf),
  };
  for (const { change, before, after } of split.code) {
    if (before && before.runtimeShape === after?.runtimeShape) continue;
    const names = changedNames(before?.declarations ?? [], after?.declarations ?? []);
    for (const name of names) reach.names.add(name);
    if (names.length === 0) reach.files.push(moduleNameOf(change.path));
  }
  let fresh = [...reach.names, ...reach.files];
  for (let depth = 0; depth < MAX_CALLER_DEPTH && fresh.length > 0; depth++) {
    const users = (await repository.filesMentioning(candidate.commit, fresh)).filter(isSource);
    const outlines = await outlinesAt(split, candidate.commit, users.slice(0, MAX_FILES_READ));
    fresh = [...outlines.values()]
      .flatMap(({ declarations }) =>
        namesOf(
          declarations.filter((one) => usesAny(one, reach)),
          declarations,
        ),
      )
      .filter((name) => !reach.names.has(name));
    for (const name of fresh) reach.names.add(name);
  }
  return reach;
}
