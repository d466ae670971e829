import { idOf, type Located, statementAt } from "../../core/behaviour/outline.js";
import type { FileChange } from "../../core/change.js";
import { isTypesOnly, kindOf } from "../../core/file-kind.js";
import type { Repository } from "../../core/ports/repository.js";
import { dialectOf, languageOf } from "../../languages/registry.js";
import { fingerprintOf } from "../../languages/syntax/fingerprint.js";
import { parse } from "../../languages/syntax/parse.js";
import type { CheckContext } from "../check.js";
import { OutlineCache } from "./outline-cache.js";
import { changedIn, type DiffPlan, diffPlanFor, leafOf, moduleWordOf, usersAmong } from "./rules/plan.js";

/** What a change did to the shipped code, as far as reading shows. */
export interface CodeChanges {
  old: OutlineCache;
  now: OutlineCache;
  plan: DiffPlan;
  /** The names that the old tests of the changed code use. */
  tested: ReadonlySet<string>;
  /** The first line of each statement that is new or was edited, by file. */
  changedLines: ReadonlyMap<string, ReadonlySet<number>>;
  /** Changed files, in other languages, whose code is no longer the same. */
  unsupported: string[];
}

const CALLER_HOPS = 3;

export async function readChanges({ repository, contract, candidate }: CheckContext): Promise<CodeChanges> {
  const [old, now] = [new OutlineCache(repository, contract.base), new OutlineCache(repository, candidate.commit)];
  const shipped = candidate.changes.filter(
    ({ path, old_path }) => [path, old_path ?? path].some((one) => kindOf(one) === "shipped") && !isTypesOnly(path),
  );
  const changedLines = new Map<string, Set<number>>();
  const edited: Located[] = [];
  const unsupported: string[] = [];
  for (const change of shipped) {
    if (!dialectOf(change.path)) {
      if (!(await isSameCode(repository, old.commit, now.commit, change))) unsupported.push(change.path);
      continue;
    }
    const [before, after] = await Promise.all([
      change.old_path === null ? undefined : old.read(change.old_path),
      now.read(change.path),
    ]);
    edited.push(...(before ? changedIn(after, before) : []), ...(after ? changedIn(before, after) : []));
    if (!after) continue;
    const lines = (now.texts.get(change.path) ?? "").split("\n");
    const added = [...(await repository.addedLines(old.commit, now.commit, change))].filter(
      (line) => !/^($|#|\/\/|\/?\*|[})\];,\s]+$)/.test(lines[line - 1]?.trim() ?? ""),
    );
    changedLines.set(change.path, new Set(added.flatMap((line) => statementAt(after, line) ?? [])));
  }

  await readUsers(now, edited);
  const touched = new Set(candidate.changes.map(({ path }) => path));
  for (const path of now.outlines.keys()) if (!touched.has(path)) old.share(now, path);
  const moved = new Map(
    shipped.flatMap(({ path, old_path }) =>
      old_path !== null && old_path !== path ? [[old_path, path] as const] : [],
    ),
  );
  const testFiles = await old.mentioning(
    edited.map(({ definition }) => leafOf(definition.name)),
    "test",
  );
  const testTexts = await Promise.all(testFiles.slice(0, 40).map((path) => repository.read(old.commit, path)));
  const tested = new Set(testTexts.flatMap((text) => text?.match(/[\w$]+/g) ?? []));
  const plan = diffPlanFor({ old: new Map(old.outlines), now: now.outlines, moved, tested });
  await old.readTypesOf(plan.targets.map((target) => target.old));
  return { old, now, plan, tested, changedLines, unsupported };
}

/** These definitions and all that use them, among the files that were read. */
export function affectedBy(edited: readonly Located[], { outlines }: OutlineCache): Located[] {
  const usersOf = usersAmong(outlines);
  const affected = new Map(edited.map((located) => [idOf(located), located]));
  for (const used of affected.values()) for (const user of usersOf(used)) affected.set(idOf(user), user);
  return [...affected.values()];
}

/** Reads the files that use these definitions, then those that use those. */
async function readUsers(sources: OutlineCache, edited: readonly Located[]): Promise<void> {
  for (let hop = 0; hop < CALLER_HOPS; hop++) {
    const named = affectedBy(edited, sources).filter(({ definition }) => definition.kind !== "import");
    // A default export is known to its users by the name of its file.
    const words = named.map(({ path, definition: { name } }) =>
      name === "default" ? moduleWordOf(path) : leafOf(name),
    );
    if ((await sources.readMentioning(words)).length === 0) return;
  }
}

async function isSameCode(
  repository: Repository,
  base: string,
  head: string,
  { path, old_path }: FileChange,
): Promise<boolean> {
  const language = languageOf(path);
  if (!language || old_path !== path) return false;
  const [before, after] = await Promise.all([repository.read(base, path), repository.read(head, path)]);
  if (before === null || after === null) return false;
  const code = async (text: string): Promise<string> => {
    const root = await parse(language, path, text);
    return (
      fingerprintOf(root) +
      root.tree.nodes
        .filter((node) => node.isComment && language.directives?.test(node.text))
        .map((node) => node.text)
        .join()
    );
  };
  return (await code(before)) === (await code(after));
}
