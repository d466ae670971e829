import { groupBy } from "../../core/collections.js";
import { UsageError } from "../../core/errors.js";
import type { Grammar } from "./grammar.js";
import type { SyntaxNode } from "./node.js";

/** A file is past a limit on reading source, or is not valid settings. Whatever needed the file is unknown, and must not count as passed. */
export class UnreadableSourceError extends UsageError {
  readonly path: string;

  constructor(path: string, reason: string, hint = "Split or simplify the file, or generate it in the build.") {
    super(`${path} ${reason}`, hint);
    this.path = path;
  }
}

/** For a caller that can say "unknown" about one file and go on. Any other error is thrown again. */
export function nullIfUnreadable(error: unknown): null {
  if (error instanceof UnreadableSourceError) return null;
  throw error;
}

/** Ordinary code takes a few dozen steps a node. The rest is room for code that is small and odd. */
const MAX_STEPS = { base: 10_000_000, perNode: 200 };

/** What the nodes of one parsed text share. */
export class SyntaxTree {
  readonly grammar: Grammar;
  readonly path: string;
  readonly text: string;
  readonly hasError: boolean;
  /** In the order of the text, each before those that it holds. Comments are among them. */
  readonly nodes: SyntaxNode[] = [];
  /** How many nodes have been visited since the program last waited for anything. */
  steps = 0;
  private lineStarts: number[] | undefined;
  private types: Map<string, SyntaxNode[]> | undefined;

  constructor(grammar: Grammar, path: string, text: string, hasError: boolean) {
    this.grammar = grammar;
    this.path = path;
    this.text = text;
    this.hasError = hasError;
  }

  /** No timer or signal can interrupt a walk, so one that takes more than linear time is ended here. */
  spend(steps: number): void {
    if (this.steps === 0) queueMicrotask(() => (this.steps = 0));
    this.steps += steps + 1;
    if (this.steps > MAX_STEPS.base + MAX_STEPS.perNode * this.nodes.length)
      throw new UnreadableSourceError(this.path, "is too intricate to analyse");
  }

  get byType(): ReadonlyMap<string, readonly SyntaxNode[]> {
    return (this.types ??= groupBy(this.nodes, ({ type }) => type));
  }

  /** Counted from 1. As for the parser, only a line feed ends a line. */
  lineAt(offset: number): number {
    this.lineStarts ??= [0, ...Array.from(this.text.matchAll(/\n/g), ({ index }) => index + 1)];
    return leadingCount(this.lineStarts, (start) => start <= offset);
  }
}

/** How many items pass a test, where those that do all come first. */
export function leadingCount<T>(items: readonly T[], passes: (item: T) => boolean): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(items[middle] as T)) low = middle + 1;
    else high = middle;
  }
  return low;
}
