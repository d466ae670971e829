import type { CanaryPlan } from "../../core/evidence/canary.js";
import { edited, type Span, type TestSource, type TextEdit, type Value } from "../../core/outline.js";
import type { Language, Source } from "../outline/outline.js";

const FAILURE: Record<Language, string> = {
  python: 'raise AssertionError("planted")',
  javascript: 'void (() => { throw new Error("planted"); })()',
  rust: 'panic!("planted")',
  go: 'panic("planted")',
  shell: "exit 1",
};

/** A value as source text, written as the literal that it replaces was. */
export function literalFor(value: Value, language: Language, original = ""): string {
  if (typeof value === "number")
    return `${value}${Number.isInteger(value) && /^-?[\d_]+\.\d/.test(original) ? ".0" : ""}${/\dn$/.test(original) ? "n" : ""}`;
  if (typeof value === "string") {
    const isChar = original.startsWith("'") && (language === "go" || language === "rust");
    return isChar ? `'${value.charAt(0)}'` : `${/^b["']/.test(original) ? "b" : ""}${JSON.stringify(value)}`;
  }
  return language === "python" ? { true: "True", false: "False", null: "None" }[`${value}`] : `${value}`;
}

/** The file with each planned test made to fail outright, and its copies after it. */
export function withCanaries(source: Source, plans: readonly CanaryPlan[]): string {
  const { text, language } = source;
  const edits = plans.flatMap(({ test, handles, copies }): TextEdit[] => {
    const indent = indentOf(source, test);
    const own = (changes: readonly TextEdit[]): string =>
      edited(
        text.slice(test.start, test.end),
        changes.map((edit) => ({ ...edit, start: edit.start - test.start, end: edit.end - test.start })),
      );
    const copied = copies.map(({ suffix, change }) => {
      const name = {
        start: handles.nameEnd,
        end: handles.nameEnd,
        text: language === "javascript" ? ` + "${suffix}"` : suffix,
      };
      if (!change) return own([name]);
      const original = text.slice(change.at.start, change.at.end);
      const replacement =
        "source" in change
          ? change.source
          : "value" in change
            ? literalFor(change.value, language, original)
            : thenFailing(original, language);
      return own([name, { ...change.at, text: replacement }]);
    });
    const separator = `${language === "javascript" ? ";" : ""}\n\n${indent}`;
    return [{ ...test, text: [own([planted(source, test, handles.body)]), ...copied].join(separator) }];
  });
  return edited(text, edits);
}

/** The failure comes after the assertion, which may itself be meant to throw before it compares anything. */
function thenFailing(assertion: string, language: Language): string {
  if (language === "javascript") return `void [${assertion}, ${FAILURE.javascript}]`;
  return language === "python" ? `${assertion}; ${FAILURE.python}` : `{ ${assertion}; ${FAILURE[language]} }`;
}

function planted(source: Source, test: TestSource, body: Span): TextEdit {
  // A panic would end Go's whole run.
  const tester = testerOf(source, test, body);
  return startingWith(source, body, tester ? `${tester}.Fatal("planted")` : FAILURE[source.language]);
}

export function indentOf({ text }: Source, { start }: Span): string {
  const before = text.slice(text.lastIndexOf("\n", start - 1) + 1, start);
  return before.slice(before.trimEnd().length).replace("\uFEFF", "");
}

/** The name of a Go test's `*testing.T`. */
export function testerOf({ language, text }: Source, test: TestSource, body: Span): string | undefined {
  return language === "go" ? /\((?!_ )(\w+) +\*testing\.T\)/.exec(text.slice(test.start, body.start))?.[1] : undefined;
}

/** Makes a test's body come to this statement and no further. */
export function startingWith({ language }: Source, body: Span, statement: string): TextEdit {
  if (language === "python") return { ...body, text: statement };
  if (language === "javascript") return { ...body, text: `{ ${statement}; }` };
  // Compiled languages refuse imports that are no longer used, so the body stays.
  return { start: body.start + 1, end: body.start + 1, text: ` if true { ${statement} };` };
}
