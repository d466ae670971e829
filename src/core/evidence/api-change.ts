import type { FileChange } from "../change.js";
import { type Declaration, likeness, type Outline } from "../outline.js";
import { stemOf } from "../paths.js";
import type { TestResult } from "../test-run.js";
import { escapeRegExp } from "../text.js";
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

export function apiChangeOf(code: readonly CodeChange[]): ApiChange {
  const before = code.flatMap((file) => file.before?.declarations ?? []);
  const after = code.flatMap((file) => file.after?.declarations ?? []);
  const onlyIn = (ours: readonly Declaration[], theirs: readonly Declaration[]): Declaration[] => {
    const names = new Set(theirs.map(({ name }) => name));
    return ours.filter(({ name }) => !names.has(name));
  };
  const [gone, added] = [onlyIn(before, after), onlyIn(after, before)];

  const renames = new Map<string, string>();
  for (const old of gone) {
    const taken = new Set(renames.values());
    const score = (fresh: Declaration): number => (fresh.shape === old.shape ? 2 : likeness(old, fresh));
    const [best] = added
      .filter(({ name, isMember }) => !taken.has(name) && isMember === old.isMember)
      .sort((a, b) => score(b) - score(a));
    if (best && score(best) >= RENAME_LIKENESS) renames.set(old.name, best.name);
  }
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
  const absent = [...missing, ...missingFiles.map(stemOf)];
  return absent.find(
    (name) => names.includes(name) || new RegExp(`(?<![\\w$])${escapeRegExp(name)}(?![\\w$])`).test(failure),
  );
}
