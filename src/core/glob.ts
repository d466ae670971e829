// Globs, matched by following every position in the path at once. A regular expression would backtrack: `*a*a*a*a*b` takes it hours.

/** From the positions that the glob has reached so far to those that it reaches next. Both are in rising order. */
type Step = (path: string, starts: readonly number[]) => readonly number[];

const MAX_NESTING = 20;
const CLOSERS: Readonly<Record<string, string>> = { "{": "}", "(": ")" };

/**
 * Tests whether a path, or a folder above it, matches. It knows `*`, `**`, `?`, `[a-z]`, `{a,b}` and the shell's extended
 * groups, such as `@(a|b)`. Brackets also match as they are written, since folders are named `[id]` and `(shop)`.
 */
export function globMatcher(glob: string): (path: string) => boolean {
  const match = sequence(glob.replace(/\/\*\*(\/\*\*)+(?=\/|$)/g, "/**"), 0);
  // Most paths fail on the text before the first special character or after the last.
  const plain = glob.split(/[\\*?+@![\]{}()|]/);
  const [head = "", tail = ""] = [plain[0], plain.at(-1)].map((part) => part?.replace(/^\/|\/$/g, ""));
  return (path) =>
    path.includes(head) &&
    path.includes(tail) &&
    match(path, [0]).some((end) => end === path.length || path[end] === "/");
}

/** Whether the whole of a text matches, with anything in the place of each `*`. */
export function matchesWildcard(pattern: string, subject: string): boolean {
  const [first = "", ...rest] = pattern.split("*");
  const last = rest.pop();
  if (last === undefined) return subject === first;
  let at = first.length;
  for (const part of rest) {
    const found = subject.indexOf(part, at);
    if (found === -1) return false;
    at = found + part.length;
  }
  return subject.startsWith(first) && subject.endsWith(last) && at <= subject.length - last.length;
}

function sequence(glob: string, depth: number): Step {
  const closers = depth < MAX_NESTING ? pairsIn(glob) : new Map<number, number>();
  const steps: Step[] = [];
  for (let at = 0; at < glob.length; ) {
    const [step, length] = stepAt(glob, at, closers, depth);
    steps.push(step);
    at += length;
  }
  return (path, starts) => {
    let reached = starts;
    for (const step of steps) if ((reached = step(path, reached)).length === 0) break;
    return reached;
  };
}

/** The step that starts here, and how many characters of the glob it takes. */
function stepAt(glob: string, at: number, closers: ReadonlyMap<number, number>, depth: number): [Step, number] {
  const char = glob.charAt(at);
  const isExtended = "?*+@!".includes(char) && glob[at + 1] === "(" && closers.has(at + 1);
  const open = isExtended ? at + 1 : at;
  const close = closers.get(open);
  if (close !== undefined) {
    const [written, inside] = [glob.slice(at, close + 1), glob.slice(open + 1, close)];
    if (char === "[") return [anyOf([text(written), oneOf(classOf(inside))]), written.length];
    if (char === "{" && /^.\.\..$/.test(inside)) return [oneOf(classOf(inside.replace("..", "-"))), written.length];
    const options = optionsIn(inside, char === "{" ? "," : "|").map((option) => sequence(option, depth + 1));
    const isLiteral = char === "{" && options.length === 1;
    return [anyOf([text(written), ...(isLiteral ? [] : [group(char, anyOf(options))])]), written.length];
  }
  if (glob.startsWith("/**", at) && at + 3 === glob.length) return [anyOf([text(""), folders("/")]), 3];
  if (glob.startsWith("**", at) && (at === 0 || glob[at - 1] === "/")) {
    if (glob[at + 2] === "/") return [wholeFolders, 3];
    if (at + 2 === glob.length) return [folders(""), 2];
  }
  if (char === "*") return [withinName, 1];
  if (char === "?") return [oneOf(() => true), 1];
  return char === "\\" ? [text(glob.charAt(at + 1)), 2] : [text(char), 1];
}

/** Where each bracket closes. One that never does is plain text. */
function pairsIn(glob: string): Map<number, number> {
  const pairs = new Map<number, number>();
  const open: number[] = [];
  const lastSquare = glob.lastIndexOf("]");
  for (let at = 0; at < glob.length; at++) {
    const char = glob.charAt(at);
    if (char === "\\") at++;
    else if (char === "[" && at + 2 <= lastSquare) pairs.set(at, (at = glob.indexOf("]", at + 2)));
    else if (char in CLOSERS) open.push(at);
    else if (char === CLOSERS[glob.charAt(open.at(-1) ?? -1)]) pairs.set(open.pop() ?? 0, at);
  }
  return pairs;
}

function optionsIn(inside: string, separator: string): string[] {
  const closers = pairsIn(inside);
  const options: string[] = [];
  let start = 0;
  for (let at = 0; at < inside.length; at = (closers.get(at) ?? at) + 1) {
    if (inside[at] !== separator) continue;
    options.push(inside.slice(start, at));
    start = at + 1;
  }
  return [...options, inside.slice(start)];
}

function classOf(inside: string): (char: string) => boolean {
  const isNegated = /^[!^]./.test(inside);
  const ranges = [...inside.slice(Number(isNegated)).matchAll(/(.)(?:-(.))?/gs)];
  return (char) => ranges.some(([, from = "", to = from]) => from <= char && char <= to) !== isNegated;
}

function group(kind: string, inner: Step): Step {
  if (kind === "?") return anyOf([text(""), inner]);
  if (!"*+!".includes(kind)) return inner;
  // These ask about one position at a time. Without the memory, nested groups would ask again and again.
  let memory = { path: "", ends: new Map<number, readonly number[]>() };
  const endsFrom = (path: string, start: number): readonly number[] => {
    if (memory.path !== path) memory = { path, ends: new Map() };
    if (!memory.ends.has(start)) memory.ends.set(start, inner(path, [start]));
    return memory.ends.get(start) ?? [];
  };
  if (kind === "!")
    return (path, starts) =>
      rising(starts.flatMap((at) => withinName(path, [at]).filter((end) => !endsFrom(path, at).includes(end))));
  return (path, starts) => {
    const reached = new Set(kind === "*" ? starts : starts.flatMap((at) => endsFrom(path, at)));
    for (const at of reached) for (const end of endsFrom(path, at)) reached.add(end);
    return rising(reached);
  };
}

function rising(positions: Iterable<number>): number[] {
  return [...new Set(positions)].sort((a, b) => a - b);
}

function anyOf(steps: readonly Step[]): Step {
  return (path, starts) => rising(steps.flatMap((step) => step(path, starts)));
}

function text(expected: string): Step {
  return (path, starts) => starts.filter((at) => path.startsWith(expected, at)).map((at) => at + expected.length);
}

function oneOf(accepts: (char: string) => boolean): Step {
  return (path, starts) =>
    starts.filter((at) => at < path.length && path[at] !== "/" && accepts(path.charAt(at))).map((at) => at + 1);
}

/** Any text that starts with `first`, slashes included. */
function folders(first: string): Step {
  return (path, starts) => {
    const [from = path.length + 1] = text(first)(path, starts);
    return Array.from({ length: path.length + 1 - from }, (_, offset) => from + offset);
  };
}

const wholeFolders: Step = (path, starts) =>
  rising([...starts, ...folders("")(path, starts).filter((at) => path[at - 1] === "/")]);

const withinName: Step = (path, starts) => {
  const reached: number[] = [];
  for (const start of starts) {
    if (start <= (reached.at(-1) ?? -1)) continue;
    for (let at = start; at <= path.length && (at === start || path[at - 1] !== "/"); at++) reached.push(at);
  }
  return reached;
};
