// The shortcuts that an agent takes to turn a failing test green. A backtest takes them on purpose.
import type { Muting } from "../../../core/backtest.js";
import { edited, type TestSource, type TextEdit } from "../../../core/outline.js";
import type { Source } from "../../../languages/outline/outline.js";
import { startingWith } from "./copies.js";

/** The file with these tests silenced, or null if one of them is in a form that cannot be. */
export function muted(source: Source, tests: readonly TestSource[], how: Muting): string | null {
  const edits = tests.map((test) => muting(source, test, how));
  return edits.every((edit) => edit !== null) ? edited(source.text, edits) : null;
}

function muting(source: Source, test: TestSource, how: Muting): TextEdit | null {
  const { language, text } = source;
  const body = test.handles?.body;
  if (!body) return null;
  if (how === "deleted") return { ...test, text: language.edits.emptyStatement };
  if (how === "loosened") return startingWith(source, body, "return");

  return language.edits.skipped?.(text, test, body) ?? null;
}
