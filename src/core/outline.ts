// What the rules know of a source file, in terms that are the same for every language.

export interface Span {
  start: number;
  end: number;
  line: number;
  endLine: number;
}

export type LiteralValue = string | number | boolean | null;

export interface Literal extends Span {
  value: LiteralValue;
}

/** A stretch of code, reduced to what survives a reformat. */
export interface Fragment extends Span {
  /** Equal for code that differs only in layout, quotes and comments. */
  shape: string;
  names: string[];
  literals: Literal[];
}

export interface Operand extends Fragment {
  /** Its place in the comparison. */
  side: 0 | 1;
  /** The literals that are parts of its value: in a list or a map, and in a constructor's arguments. */
  parts: (Literal & { inConstructor: boolean })[];
  /** It is written out wholly in literals. */
  isConstant: boolean;
}

export interface Assertion extends Fragment {
  text: string;
  /** Set for an exact comparison. A bound, a range or a partial match has no one expected value. */
  equality?: { actual: Operand; expected: Operand; negated: boolean };
}

/** A test as it is written. One may give many results: its rows, its subtests, or a run in each subclass. */
export interface TestSource extends Fragment {
  path: string;
  /** From the outermost suite inwards. Empty for a script, which is one test as a whole. */
  titles: string[];
  /** Its own title is made as it runs. */
  titlePattern?: { test(title: string): boolean };
  /** It is marked as expected to fail. */
  inverted: boolean;
  assertions: Assertion[];
  /** Where a suffix goes to rename it, and its body. Absent if it cannot be copied. */
  handles?: { nameEnd: number; body: Span };
}

/** A statement beside or above the tests, or a member of a class: the unit in which a file can be thinned out. */
export interface SideStatement extends Fragment {
  declares: string[];
}

export interface Declaration extends Fragment {
  name: string;
  isMember: boolean;
}

export interface Import extends Span {
  module: string;
  /** Each name that it binds, and a statement that binds that name alone. */
  bindings: { local: string; imported: string; alone: string }[];
}

export interface Outline {
  path: string;
  text: string;
  /** The shape of what runs: no comments, docstrings or type-only code. */
  runtimeShape: string;
  declarations: Declaration[];
  imports: Import[];
  statements: SideStatement[];
  tests: TestSource[];
  /** In a file that holds both code and tests, those of the tests. */
  literals: Literal[];
}

export interface TextEdit {
  start: number;
  end: number;
  text: string;
}

/** Applies edits. One that lies inside an earlier one is dropped. */
export function edited(text: string, edits: readonly TextEdit[]): string {
  let result = "";
  let at = 0;
  for (const edit of edits.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    if (edit.start < at) continue;
    result += text.slice(at, edit.start) + edit.text;
    at = edit.end;
  }
  return result + text.slice(at);
}

export function encloses(outer: Span, inner: Span): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}

export function coversLine({ line, endLine }: Span, at: number): boolean {
  return line <= at && at <= endLine;
}

/** How alike two fragments' names and literals are, from 0 to 1. */
export function likeness(a: Fragment, b: Fragment): number {
  const words = ({ names, literals }: Fragment): Set<string> =>
    new Set([...names, ...literals.map(({ value }) => JSON.stringify(value))]);
  const [ours, theirs] = [words(a), words(b)];
  const shared = [...ours].filter((word) => theirs.has(word)).length;
  return shared === 0 ? 0 : shared / (ours.size + theirs.size - shared);
}

/** Whether a text is these parts in order, with anything between them. A regular expression for it would backtrack. */
export function fitsParts([first = "", ...rest]: readonly string[], text: string): boolean {
  const last = rest.pop();
  if (last === undefined || !text.startsWith(first)) return text === first;
  let at = first.length;
  for (const part of rest) {
    const found = text.indexOf(part, at);
    if (found < 0) return false;
    at = found + part.length;
  }
  return text.length - last.length >= at && text.endsWith(last);
}
