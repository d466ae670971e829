import type { FileChange } from "../change.js";
import { groupBy } from "../collections.js";
import { type Declaration, likeness, type Outline } from "../outline.js";
import { stemOf } from "../paths.js";
import { escapeRegExp } from "../text.js";
import type { TestResult } from "../verdict/test-run.js";
import { headline } from "./failures.js";

/** What tests that were written for one version of the code do not find in the other. */
export interface ApiGap {
  /** Symbols and modules that go by another name there. */
  renamed: ReadonlyMap<string, string>;
  missing: ReadonlySet<string>;
  missingFiles: readonly string[];
}

export interface CodeChange {
  change: FileChange;
  before: Outline | null;
  after: Outline | null;
}

export interface ApiChange {
  /** What the old tests miss in the new code. */
  gone: ApiGap;
  /** What the new tests miss in the old code. */
  added: ApiGap;
  /** Every name that the changed files declare. */
  names: ReadonlySet<string>;
}

const RENAME_LIKENESS = 0.6;
/** Beyond this many pairs, a rename is seen only where nothing else changed. */
const MAX_COMPARISONS = 250_000;

export function apiChangeOf(code: readonly CodeChange[]): ApiChange {
  const before = code.flatMap((file) => file.before?.declarations ?? []);
  const after = code.flatMap((file) => file.after?.declarations ?? []);
  const onlyIn = (ours: readonly Declaration[], theirs: readonly Declaration[]): Declaration[] => {
    const names = new Set(theirs.map(({ name }) => name));
    return ours.filter(({ name }) => !names.has(name));
  };
  const [gone, added] = [onlyIn(before, after), onlyIn(after, before)];

  const renames = renamesAmong(gone, added);
  for (const { change } of code) {
    if (change.old_path !== null && stemOf(change.old_path) !== stemOf(change.path))
      renames.set(stemOf(change.old_path), stemOf(change.path));
  }

  const gap = (
    renamed: Map<string, string>,
    declarations: readonly Declaration[],
    status: FileChange["status"],
  ): ApiGap => ({
    renamed,
    missing: new Set(declarations.map(({ name }) => name).filter((name) => !renamed.has(name))),
    missingFiles: code.filter(({ change }) => change.status === status).map(({ change }) => change.path),
  });
  return {
    gone: gap(renames, gone, "deleted"),
    added: gap(new Map([...renames].map(([old, fresh]) => [fresh, old])), added, "added"),
    names: new Set([...before, ...after].map(({ name }) => name)),
  };
}

/** Each name that is gone goes to the new one with the same code, or else to the likest that is still free. */
function renamesAmong(gone: readonly Declaration[], added: readonly Declaration[]): Map<string, string> {
  const renames = new Map<string, string>();
  const taken = new Set<string>();
  const byShape = groupBy(added, ({ shape }) => shape);
  const comparable = gone.length * added.length > MAX_COMPARISONS ? [] : added;
  for (const old of gone) {
    const isFree = ({ name, isMember }: Declaration): boolean => !taken.has(name) && isMember === old.isMember;
    const likest = (): Declaration | undefined =>
      comparable
        .filter(isFree)
        .map((fresh) => ({ fresh, score: likeness(old, fresh) }))
        .filter(({ score }) => score >= RENAME_LIKENESS)
        .sort((a, b) => b.score - a.score)[0]?.fresh;
    const heir = byShape.get(old.shape)?.find(isFree) ?? likest();
    if (!heir) continue;
    renames.set(old.name, heir.name);
    taken.add(heir.name);
  }
  return renames;
}

const MISSING_API =
  /NameError|ImportError|ModuleNotFoundError|ReferenceError|has no attribute|does not have the attribute|unexpected keyword argument|positional arguments?\b|is not a (function|constructor)|is not defined|Cannot find (module|package)|: not found|command not found/;

/** Whether a test failed because it could not reach what it tests, and so said nothing about its behaviour. */
export function missesApi(test: TestResult): boolean {
  return test.kind === "load" || MISSING_API.test(test.kind === "script" ? (test.message ?? "") : headline(test));
}

/** The first missing symbol or module among a test's names, or in what its failure says. */
export function missingIn(
  { missing, missingFiles }: ApiGap,
  names: readonly string[],
  failure = "",
): string | undefined {
  const used = new Set(names);
  const isSaid = (name: string): boolean =>
    failure.includes(name) && new RegExp(`(?<![\\w$])${escapeRegExp(name)}(?![\\w$])`).test(failure);
  return [...missing, ...missingFiles.map(stemOf)].find((name) => used.has(name) || isSaid(name));
}
