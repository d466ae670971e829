import { edited, type LiteralValue, type Span, type TextEdit } from "../../../core/outline.js";
import type { Source } from "../../../languages/outline/outline.js";
import type { SourceEdits } from "../../../languages/probes/edits.js";
import { firstInBody, indentOf } from "../../../languages/probes/edits.js";
import type { CanaryPlan } from "../rules/canary.js";

/** A value as source text, written as the literal that it replaces was. */
export function literalFor(value: LiteralValue, { edits }: Source["language"], original = ""): string {
  if (typeof value === "number")
    return `${value}${Number.isInteger(value) && /^-?[\d_]+\.\d/.test(original) ? ".0" : ""}${/^[^x]*\d([nlLfFdD])$/i.exec(original)?.[1] ?? ""}`;
  if (typeof value === "string") {
    const isChar = original.startsWith("'") && edits.hasCharLiterals;
    return isChar ? `'${value.charAt(0)}'` : `${/^b["']/.test(original) ? "b" : ""}${JSON.stringify(value)}`;
  }
  return edits.constants?.[`${value}`] ?? `${value}`;
}

/** The file with each planned test made to fail outright, and its copies after it. */
export function withCanaries(source: Source, plans: readonly CanaryPlan[]): string {
  const { text, language } = source;
  const edits = plans.flatMap(({ test, handles, copies }): TextEdit[] => {
    const indent = indentOf(text, test);
    const own = (changes: readonly TextEdit[]): string =>
      edited(
        text.slice(test.start, test.end),
        changes.map((edit) => ({ ...edit, start: edit.start - test.start, end: edit.end - test.start })),
      );
    const copied = copies.map(({ suffix, change }) => {
      const name = {
        start: handles.nameEnd,
        end: handles.nameEnd,
        text: language.edits.nameSuffix?.(suffix) ?? suffix,
      };
      if (!change) return own([name]);
      const original = text.slice(change.at.start, change.at.end);
      const replacement =
        "source" in change
          ? change.source
          : "value" in change
            ? literalFor(change.value, language, original)
            : thenFailing(original, language.edits);
      return own([name, { ...change.at, text: replacement }]);
    });
    const separator = `${language.edits.testSeparator ?? ""}\n\n${indent}`;
    const planted = startingWith(
      source,
      handles.body,
      language.edits.failure(text.slice(test.start, handles.body.start)),
    );
    return [{ ...test, text: [own([planted]), ...copied].join(separator) }];
  });
  return edited(text, edits);
}

/** The failure comes after the assertion, which may itself be meant to throw before it compares anything. */
function thenFailing(assertion: string, edits: SourceEdits): string {
  return edits.thenFailing?.(assertion, edits.failure("")) ?? `{ ${assertion}; ${edits.failure("")} }`;
}

/** Makes a test's body come to this statement and no further. */
export function startingWith({ language: { edits } }: Source, body: Span, statement: string): TextEdit {
  return edits.bodyOf ? { ...body, text: edits.bodyOf(statement) } : firstInBody(body, statement);
}
