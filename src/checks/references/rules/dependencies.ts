import { unique } from "../../../core/collections.js";
import { isWithin, stemOf } from "../../../core/paths.js";
import { type Finding, finding } from "../../../core/verdict/finding.js";
import type { DependencyRules } from "../../../languages/references/reader.js";
import { type Comparison, isShipped, MAX_FILES_PER_NAME, oldPathOf, type Snapshot } from "./comparison.js";

interface Undeclared {
  name: string;
  line: number;
  manifest: string;
}

/** Packages that shipped code of one language imports and no manifest declares, where the base had no such fault. */
export async function undeclared(
  comparison: Comparison,
  rules: DependencyRules,
  isOwn: (path: string) => boolean,
): Promise<Finding[]> {
  const { before, after, changes } = comparison;
  const isCode = (path: string): boolean => isShipped(path) && isOwn(path);
  const suspects = changes.map(({ path }) => path);
  for (const { path, old_path } of changes) {
    if (old_path === null || rules.scopeOf(path) === null) continue;
    const kept = new Set(await declaredIn(after, rules, path));
    suspects.push(
      ...(await after.filesWith((await declaredIn(before, rules, old_path)).filter((name) => !kept.has(name)))),
    );
  }
  const findings: Finding[] = [];
  const seen = new Set<string>();
  for (const path of unique(suspects).filter(isCode)) {
    for (const { name, line, manifest } of await undeclaredIn(after, rules, path)) {
      if (seen.has(name)) continue;
      seen.add(name);
      // A name that the base got away with is an alias, or comes with a host or a framework.
      const users = [oldPathOf(comparison, path), ...(await before.filesWith([name]))].filter(isCode);
      let isOld = false;
      for (const user of users.slice(0, MAX_FILES_PER_NAME))
        isOld ||= (await undeclaredIn(before, rules, user)).some((old) => old.name === name);
      if (isOld) continue;
      findings.push(
        finding("undeclared-dependency", `${name} is imported here, and ${manifest} does not declare it.`, {
          path,
          line,
          hint: "Declare it, or use a package that is declared. One that is installed only by way of another can go away.",
        }),
      );
    }
  }
  return findings;
}

async function declaredIn(snapshot: Snapshot, rules: DependencyRules, manifest: string): Promise<string[]> {
  return rules.declaredIn((await snapshot.read(manifest)) ?? "");
}

async function undeclaredIn(snapshot: Snapshot, rules: DependencyRules, path: string): Promise<Undeclared[]> {
  const imports = new Map<string, number>();
  const optional = new Set<string>();
  for (const { chain, line, isGuarded } of (await snapshot.module(path))?.uses ?? []) {
    const name = chain.from && !chain.from.includes("*") ? rules.packageOf(chain.from) : null;
    if (name === null || imports.has(name) || optional.has(name)) continue;
    if (isGuarded) optional.add(name);
    else if ((await snapshot.locate(path, chain.from ?? "")) === null) imports.set(name, line);
  }
  if (imports.size === 0) return [];
  const files = [...snapshot.files];
  const manifests = files.filter((file) => isWithin(rules.scopeOf(file) ?? "\0", path));
  const declared = (await Promise.all(manifests.map((manifest) => declaredIn(snapshot, rules, manifest)))).flat();
  const manifest = manifests.toSorted((a, b) => b.split("/").length - a.split("/").length || a.length - b.length)[0];
  // A bundler or a search path may well turn one of the project's own folders into a package.
  const isLocal = (name: string): boolean =>
    files.some((file) => stemOf(file) === name || `/${file}`.includes(`/${name}/`));
  return [...imports].flatMap(([name, line]) =>
    manifest === undefined || declared.some((one) => rules.provides(one, name)) || isLocal(name)
      ? []
      : [{ name, line, manifest }],
  );
}
