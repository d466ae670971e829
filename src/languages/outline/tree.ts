import type { TreeCursor } from "web-tree-sitter";
import type { Span } from "../../core/outline.js";
import { type Grammar, withSyntax } from "../syntax.js";
import { Lines } from "./lines.js";

const NO_TOKENS: readonly Syntax[] = [];

/** A syntax node as plain data, without comments. Unlike the parser's own, it is cheap to visit again and to keep. */
export class Syntax implements Span {
  readonly type: string;
  readonly start: number;
  readonly end: number;
  readonly isNamed: boolean;
  /** Which part of its parent it is. */
  readonly role: string | null;
  readonly parent: Syntax | null;
  /** Punctuation and keywords too. */
  tokens: readonly Syntax[] = NO_TOKENS;
  private readonly file: Lines;

  constructor(cursor: TreeCursor, file: Lines, parent: Syntax | null) {
    this.type = cursor.nodeType;
    this.start = cursor.startIndex;
    this.end = cursor.endIndex;
    this.isNamed = cursor.nodeIsNamed;
    this.role = cursor.currentFieldName;
    this.parent = parent;
    this.file = file;
  }

  get source(): string {
    return this.file.text;
  }

  get line(): number {
    return this.file.lineAt(this.start);
  }

  get endLine(): number {
    return this.file.lineAt(this.end);
  }

  get text(): string {
    return this.source.slice(this.start, this.end);
  }

  get span(): Span {
    return { start: this.start, end: this.end, line: this.line, endLine: this.endLine };
  }

  get children(): Syntax[] {
    return this.tokens.filter((token) => token.isNamed);
  }

  /** From the parent outwards. */
  get ancestors(): Syntax[] {
    const found: Syntax[] = [];
    for (let node = this.parent; node; node = node.parent) found.push(node);
    return found;
  }

  field(role: string): Syntax | undefined {
    return this.tokens.find((token) => token.role === role);
  }

  is(types: RegExp): boolean {
    return types.test(this.type);
  }

  closest(types: RegExp): Syntax | undefined {
    return this.ancestors.find((node) => node.is(types));
  }

  /** This node and all below it, in the order of the text. It does not go below one that `isLeaf` accepts. */
  walk(isLeaf: (node: Syntax) => boolean = () => false): Syntax[] {
    const found: Syntax[] = [];
    const stack: Syntax[] = [this];
    for (let node = stack.pop(); node; node = stack.pop()) {
      found.push(node);
      if (!isLeaf(node)) for (const token of node.tokens.toReversed()) stack.push(token);
    }
    return found;
  }

  find(types: RegExp): Syntax[] {
    return this.walk().filter((node) => node.isNamed && node.is(types));
  }
}

export function parse(grammar: Grammar, text: string): Promise<Syntax> {
  return withSyntax(grammar, text, (top) => {
    const cursor = top.walk();
    const file = new Lines(text);
    const root = new Syntax(cursor, file, null);
    // A node gets its tokens once they are all known: an array that grows keeps room for sixteen more.
    const waiting: Syntax[] = [];
    let parent = cursor.gotoFirstChild() ? root : null;
    while (parent) {
      const node: Syntax = new Syntax(cursor, file, parent);
      const isComment = node.type.endsWith("comment");
      if (!isComment) waiting.push(node);
      if (!isComment && cursor.gotoFirstChild()) {
        parent = node;
        continue;
      }
      while (parent && !cursor.gotoNextSibling()) {
        parent.tokens = waiting.splice(waiting.lastIndexOf(parent) + 1);
        cursor.gotoParent();
        parent = parent.parent;
      }
    }
    cursor.delete();
    return root;
  });
}

const CALL = /^(call|call_expression|new_expression)$/;

export function isCall(node: Syntax): boolean {
  return node.is(CALL);
}

/** What a call calls, as written but without white space. */
export function calleeOf(call: Syntax): string {
  return (call.field("function") ?? call.field("constructor"))?.text.replace(/\s+/g, "") ?? "";
}

export function argumentsOf(call: Syntax): Syntax[] {
  return call.field("arguments")?.children ?? [];
}

export function unwrapped(node: Syntax): Syntax {
  const [only] = node.children;
  return only && node.is(/^(parenthesized_expression|literal_element|as_expression)$/) ? unwrapped(only) : node;
}

export function operatorOf(node: Syntax): string {
  return node.tokens
    .filter((token) => !token.isNamed)
    .map(({ type }) => type)
    .join(" ");
}
