import type { Span } from "../../core/outline.js";
import type { Category } from "./grammar.js";
import { typesOf } from "./grammar.js";
import { leadingCount, type SyntaxTree } from "./tree.js";

/** What the grammar says of all nodes of one type. */
export interface NodeKind {
  type: string;
  /** False for punctuation and keywords. */
  isNamed: boolean;
  isComment: boolean;
  categories: readonly string[];
}

const NO_TOKENS: readonly SyntaxNode[] = [];
/** A regular expression reads about this many characters in the time of one visit to a node. */
const CHARS_PER_STEP = 16;

/**
 * A node of a syntax tree, as plain data. Offsets are those of the parsed string.
 *
 * Nesting is limited, but a chain such as `else if` or `a + b + c` may be of any length, and is as deep as it is long.
 * So do not recurse along one, nor read `text` or `ancestors` at each link: use `walk`, `fromParent` or `fromChildren`.
 */
export class SyntaxNode implements Span {
  readonly tree: SyntaxTree;
  private readonly kind: NodeKind;
  readonly start: number;
  readonly end: number;
  /** Which field of its parent it is. */
  readonly role: string | null;
  readonly parent: SyntaxNode | undefined;
  /** The sibling before it, which may be a comment. */
  readonly previous: SyntaxNode | undefined;
  /** It and all below it are `tree.nodes.slice(index, endIndex)`. */
  readonly index: number;
  endIndex: number;
  /** Its children with the punctuation and keywords among them, and without comments. */
  tokens = NO_TOKENS;

  constructor(
    tree: SyntaxTree,
    kind: NodeKind,
    place: Pick<SyntaxNode, "start" | "end" | "role" | "parent" | "previous">,
  ) {
    this.tree = tree;
    this.kind = kind;
    this.start = place.start;
    this.end = place.end;
    this.role = place.role;
    this.parent = place.parent;
    this.previous = place.previous;
    this.index = tree.nodes.length;
    this.endIndex = this.index + 1;
  }

  get type(): string {
    return this.kind.type;
  }

  get isNamed(): boolean {
    return this.kind.isNamed;
  }

  get isComment(): boolean {
    return this.kind.isComment;
  }

  get text(): string {
    this.tree.spend((this.end - this.start) / CHARS_PER_STEP);
    return this.tree.text.slice(this.start, this.end);
  }

  get line(): number {
    return this.tree.lineAt(this.start);
  }

  get endLine(): number {
    return this.tree.lineAt(this.end);
  }

  get span(): Span {
    return { start: this.start, end: this.end, line: this.line, endLine: this.endLine };
  }

  /** Without punctuation, keywords and comments. */
  get children(): SyntaxNode[] {
    this.tree.spend(this.tokens.length);
    return this.tokens.filter((token) => token.isNamed);
  }

  /** From the parent outwards. */
  get ancestors(): SyntaxNode[] {
    const found: SyntaxNode[] = [];
    for (let node = this.parent; node; node = node.parent) found.push(node);
    this.tree.spend(found.length);
    return found;
  }

  /** The one of its parent's `tokens` that comes before it. */
  get previousToken(): SyntaxNode | undefined {
    let node = this.previous;
    while (node?.isComment) node = node.previous;
    return node;
  }

  /** The one of its parent's `children` that comes before it. */
  get previousCode(): SyntaxNode | undefined {
    let node = this.previousToken;
    while (node && !node.isNamed) node = node.previousToken;
    return node;
  }

  /** The sibling after it, which may be a comment. */
  get next(): SyntaxNode | undefined {
    const node = this.tree.nodes[this.endIndex];
    return node?.parent === this.parent ? node : undefined;
  }

  is(types: RegExp): boolean {
    return types.test(this.type);
  }

  isA(category: Category): boolean {
    return this.isNamed && this.kind.categories.includes(category);
  }

  startsWith(prefix: string): boolean {
    return this.start + prefix.length <= this.end && this.tree.text.startsWith(prefix, this.start);
  }

  field(role: string): SyntaxNode | undefined {
    const at = this.tokens.findIndex((token) => token.role === role);
    this.tree.spend(at < 0 ? this.tokens.length : at);
    return this.tokens[at];
  }

  fields(role: string): SyntaxNode[] {
    return this.children.filter((child) => child.role === role);
  }

  /** This node and all below it but comments, in the order of the text. It does not go below one that `isLeaf` accepts. */
  walk(isLeaf: (node: SyntaxNode) => boolean = () => false): SyntaxNode[] {
    const found: SyntaxNode[] = [];
    for (let at = this.index; at < this.endIndex; ) {
      const node = this.tree.nodes[at] as SyntaxNode;
      if (!node.isComment) found.push(node);
      at = !node.isComment && isLeaf(node) ? node.endIndex : at + 1;
    }
    this.tree.spend(found.length);
    return found;
  }

  /** The named nodes of `walk` whose type matches. */
  find(types: RegExp): SyntaxNode[] {
    return this.walk().filter((node) => node.isNamed && node.is(types));
  }

  /** The nodes of these types, comments and keywords too, from this one down. It visits no others. */
  descendants(...types: readonly string[]): SyntaxNode[] {
    const found = types.flatMap((type) => {
      const all = this.tree.byType.get(type) ?? [];
      return all.slice(countBefore(all, this.index), countBefore(all, this.endIndex));
    });
    this.tree.spend(found.length);
    return found.sort((a, b) => a.index - b.index);
  }

  /** The `descendants` of some categories. */
  all(...categories: readonly Category[]): SyntaxNode[] {
    return this.descendants(...categories.flatMap((category) => typesOf(this.tree.grammar, category)));
  }

  /** The first of `descendants`. */
  firstDescendant(...types: readonly string[]): SyntaxNode | undefined {
    const firsts = types.map((type) => {
      const all = this.tree.byType.get(type) ?? [];
      return all[countBefore(all, this.index)]?.index ?? this.endIndex;
    });
    const at = Math.min(this.endIndex, ...firsts);
    return at < this.endIndex ? this.tree.nodes[at] : undefined;
  }
}

const countBefore = (nodes: readonly SyntaxNode[], index: number): number =>
  leadingCount(nodes, (node) => node.index < index);

export function childrenOf(node: SyntaxNode | undefined): SyntaxNode[] {
  return node?.children ?? [];
}

/** A value that follows from a node and from its parent's value. It is worked out once for each node, without recursion. */
export function fromParent<T>(compute: (node: SyntaxNode, above: T | undefined) => T): (node: SyntaxNode) => T {
  const trees = new WeakMap<SyntaxTree, Map<SyntaxNode | undefined, T>>();
  return (node) => {
    const known = trees.get(node.tree) ?? new Map<SyntaxNode | undefined, T>();
    trees.set(node.tree, known);
    const path: SyntaxNode[] = [];
    for (let at: SyntaxNode | undefined = node; at && !known.has(at); at = at.parent) path.push(at);
    for (const at of path.reverse()) known.set(at, compute(at, known.get(at.parent)));
    return known.get(node) as T;
  };
}

/** Finds a node's nearest ancestor of some types. */
export function enclosing(types: RegExp | Category): (node: SyntaxNode) => SyntaxNode | undefined {
  return fromParent<SyntaxNode | undefined>(({ parent }, above) =>
    (typeof types === "string" ? parent?.isA(types) : parent?.is(types)) ? parent : above,
  );
}

/** A value that follows from a node and from its tokens' values, without recursion. Below a leaf, all are undefined. */
export function fromChildren<T>(
  root: SyntaxNode,
  isLeaf: (node: SyntaxNode) => boolean,
  compute: (node: SyntaxNode, valueOf: (token: SyntaxNode) => T) => T,
): T {
  const known = new Map<SyntaxNode, T>();
  const valueOf = (token: SyntaxNode): T => known.get(token) as T;
  for (const node of root.walk(isLeaf).reverse()) known.set(node, compute(node, valueOf));
  return valueOf(root);
}

/** Visits a tree in the order of its text, without recursion. Each visit returns those that are to follow from it. */
export function visitAll<T>(first: readonly T[], visit: (item: T) => readonly T[]): void {
  const stack = first.toReversed();
  while (stack.length > 0) for (const item of visit(stack.pop() as T).toReversed()) stack.push(item);
}
