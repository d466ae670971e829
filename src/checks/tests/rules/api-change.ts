import type { FileChange } from "../../../core/change.js";
import { type Declaration, likeness, type Outline } from "../../../core/outline.js";
import { stemOf } from "../../../core/paths.js";
import { escapeRegExp } from "../../../core/text.js";
import type { TestResult } from "../../../core/verdict/test-run.js";
import type { RenameRules } from "../../rules/renames.js";
import { renamesAmong } from "../../rules/renames.js";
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

  const renames = new Map([...renamesAmong(gone, added, RENAME_RULES)].map(([old, fresh]) => [old.name, fresh.name]));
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

/** Each name that is gone goes to the new one with the same code, or else to the most similar. */
const RENAME_RULES: RenameRules<Declaration> = {
  idOf: ({ name }) => name,
  keys: [({ isMember, shape }) => `${isMember} ${shape}`],
  likeliest: (old, free) =>
    free
      .map((fresh) => ({ fresh, score: fresh.isMember === old.isMember ? likeness(old, fresh) : 0 }))
      .filter(({ score }) => score >= RENAME_LIKENESS)
      .sort((a, b) => b.score - a.score)[0]?.fresh,
};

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
