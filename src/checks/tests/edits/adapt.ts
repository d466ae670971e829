// Makes a test file load on code whose API is not the one it was written for, so that most of its tests can still run.

import { coversLine, edited, encloses, type Import, type Span, type TextEdit } from "../../../core/outline.js";
import { stemOf } from "../../../core/paths.js";
import { escapeRegExp } from "../../../core/text.js";
import type { Source } from "../../../languages/outline/outline.js";
import type { ApiGap } from "../rules/api-change.js";

/** Follows renames, and takes each import from the file's other version where that has it: it is right for this code. */
export function withRenames(source: Source, counterpart: Source | null, { renamed }: ApiGap): string {
  const theirs = new Map(
    counterpart?.imports.flatMap(({ bindings }) => bindings.map(({ local, alone }) => [local, alone] as const)),
  );
  const rename = (text: string): string => text.replace(/[\w$]+/g, (word) => renamed.get(word) ?? word);
  const imports = source.imports.map((statement) =>
    rewritten(
      source,
      statement,
      ({ local, alone }) => (local === "*" ? undefined : theirs.get(renamed.get(local) ?? local)) ?? rename(alone),
    ),
  );
  const names = source.root
    .find(/identifier(_pattern)?$/)
    .flatMap((node) => (renamed.has(node.text) ? [{ ...node.span, text: rename(node.text) }] : []));
  return edited(source.text, [...imports.flat(), ...names].filter(isTestCode(source)));
}

/** Removes what uses a missing name or module, and what uses that in turn; and whatever holds one of these lines. */
export function withoutMissingApi(
  source: Source,
  { missing, missingFiles }: ApiGap,
  errorLines: readonly number[],
): string {
  const stems = missingFiles.map((path) => escapeRegExp(stemOf(path)));
  const endsInMissing = new RegExp(`(^|[./:])(${stems.join("|")})$`);
  const isMissing = (module: string): boolean =>
    stems.length > 0 &&
    (endsInMissing.test(module) ||
      (source.language.files.test(module) && endsInMissing.test(module.replace(/\.\w+$/, ""))));
  const lost = new Set(
    source.imports.flatMap(({ module, bindings }) =>
      bindings
        .filter(({ imported }) => isMissing(module) || isMissing(imported) || missing.has(imported))
        .map(({ local }) => local),
    ),
  );
  const imports = source.imports.flatMap((statement) =>
    rewritten(source, statement, ({ local, alone }) => (lost.has(local) ? null : alone)),
  );

  const isImport = (span: Span): boolean =>
    source.imports.some((statement) => encloses(span, statement) && span.line === statement.line);
  const units = [...source.tests.map((test) => ({ ...test, declares: [] as string[] })), ...source.statements].filter(
    isTestCode(source),
  );
  const removed = new Set(
    units.filter(
      (unit) => errorLines.some((line) => coversLine(unit, line)) && !imports.some((edit) => edit.start === unit.start),
    ),
  );
  for (let size = -1; size !== removed.size; ) {
    size = removed.size;
    for (const { declares } of removed) for (const name of declares) lost.add(name);
    for (const unit of units)
      if (
        !isImport(unit) &&
        unit.names.some((name) => lost.has(name) || (missing.has(name) && !isDeclaredIn(source, name)))
      )
        removed.add(unit);
  }
  return edited(source.text, [
    ...imports,
    ...[...removed].map((unit) => ({ ...unit, text: source.language.edits.emptyStatement })),
  ]);
}

function isDeclaredIn({ statements }: Source, name: string): boolean {
  return statements.some(({ declares }) => declares.includes(name));
}

/** An import with each of its bindings as `rewrite` gives it, or nothing if none changes. */
function rewritten(
  source: Source,
  statement: Import,
  rewrite: (binding: Import["bindings"][number]) => string | null,
): TextEdit[] {
  const parts = statement.bindings.map(rewrite);
  if (parts.every((part, index) => part === statement.bindings[index]?.alone)) return [];
  // On one line, so that the lines below keep their numbers as far as may be.
  const text = parts.flatMap((part) => part?.replace(/;$/, "") ?? []).join("; ");
  return [{ ...statement, text: text === "" ? "" : text + source.language.edits.terminator }];
}

/** A file with inline tests may be shipped code too, and that part must stay as it is. */
function isTestCode({ language, root, path }: Source): (span: Pick<Span, "start" | "end">) => boolean {
  if (!language.outline.inlineTests || /(^|\/)tests(\/|\.\w+$)/.test(path)) return () => true;
  const items = language.outline.inlineTests(root);
  return ({ start, end }) => items.some((nodes) => (nodes[0]?.start ?? 0) <= start && end <= (nodes.at(-1)?.end ?? 0));
}
