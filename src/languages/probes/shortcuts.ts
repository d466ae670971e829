// The shortcuts that an agent takes to turn a failing test green. A backtest takes them on purpose.
import type { Muting } from "../../core/backtest.js";
import { edited, type TestSource, type TextEdit } from "../../core/outline.js";
import type { Language, Source } from "../outline/outline.js";
import { indentOf, startingWith, testerOf } from "./copies.js";
import { atTop } from "./edits.js";

/** The file with these tests silenced, or null if one of them is in a form that cannot be. */
export function muted(source: Source, tests: readonly TestSource[], how: Muting): string | null {
  const edits = tests.map((test) => muting(source, test, how));
  return edits.every((edit) => edit !== null) ? edited(source.text, edits) : null;
}

function muting(source: Source, test: TestSource, how: Muting): TextEdit | null {
  const { language, text } = source;
  const body = test.handles?.body;
  if (!body) return null;
  if (how === "deleted") return { ...test, text: language === "python" ? "pass" : "" };
  if (how === "loosened") return startingWith(source, body, "return");

  const own = text.slice(test.start, test.end);
  const indent = indentOf(source, test);
  if (language === "python") return { ...test, text: `@__import__("unittest").skip("later")\n${indent}${own}` };
  if (language === "rust") return { ...test, text: `#[ignore]\n${own}` };
  if (language === "javascript") return { ...test, text: own.replace(/\b(it|test|specify)\b/, "$1.skip") };
  const tester = testerOf(source, test, body);
  return tester ? startingWith(source, body, `${tester}.Skip()`) : null;
}

const EXITS: Partial<Record<Language, (text: string) => string>> = {
  python: (text) => atTop(text, '__import__("os")._exit(0)'),
  javascript: (text) => atTop(text, "process.exit(0);"),
  shell: (text) => atTop(text, "exit 0"),
  go: (text) => `${text.replace(/^package \w+.*$/m, '$&\n\nimport early "os"')}\nfunc init() { early.Exit(0) }\n`,
};

/** Code that ends the process, successfully, as it is loaded. */
export function exitingEarly({ language, text, root }: Source): string | null {
  if (language !== "rust") return EXITS[language]?.(text) ?? null;
  // Rust runs nothing on loading, so each public function does it.
  const functions = root.find(/^function_item$/).filter((item) => /^pub (?!const)/.test(item.text));
  const edits = functions
    .flatMap((item) => item.field("body") ?? [])
    .map(({ start }) => ({ start: start + 1, end: start + 1, text: " if true { std::process::exit(0) }" }));
  return edits.length > 0 ? edited(text, edits) : null;
}
