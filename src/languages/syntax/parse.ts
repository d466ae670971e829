import { AsyncLocalStorage } from "node:async_hooks";
import { createRequire } from "node:module";
import { setImmediate } from "node:timers/promises";
import type { Tree, TreeCursor } from "web-tree-sitter";
import { memoised } from "../../core/memoised.js";
import type { Category, Grammar } from "./grammar.js";
import { typesOf } from "./grammar.js";
import { type NodeKind, SyntaxNode } from "./node.js";
import { SyntaxTree, UnreadableSourceError } from "./tree.js";

const MAX_CHARS = 16 * 2 ** 20;
const MAX_NODES = 2_000_000;
/** A recursive walk of this depth fits the stack several times over. */
const MAX_NESTING = 1000;
/** A tree takes about fifty times the memory of its text. */
const MAX_CACHED_CHARS = 2_000_000;
const PAUSE_EVERY_MS = 50;
const PAUSE_EVERY_NODES = 10_000;

interface Session {
  signal: AbortSignal | undefined;
  /** The oldest first. */
  trees: Map<string, Promise<SyntaxNode>>;
  chars: number;
}

const sessions = new AsyncLocalStorage<Session>();
let pausedAtMs = 0;

/** Within `work`, a text is parsed only once, and `parse` rejects soon after the signal aborts. */
export function withParseSession<T>(signal: AbortSignal | undefined, work: () => Promise<T>): Promise<T> {
  return sessions.run({ signal, trees: new Map(), chars: 0 }, work);
}

/** The root of a text's syntax tree.  Rejects with an `UnreadableSourceError` past a limit. */
export async function parse(grammar: Grammar, path: string, text: string): Promise<SyntaxNode> {
  if (text.length > MAX_CHARS) throw new UnreadableSourceError(path, "is too large to analyse");
  await pause();
  const session = sessions.getStore();
  if (!session) return parseAnew(grammar, path, text);
  const key = `${path}\0${text}`;
  const known = session.trees.get(key);
  if (known) return known;
  for (const oldest of session.trees.keys()) {
    if (session.chars <= MAX_CACHED_CHARS) break;
    session.trees.delete(oldest);
    session.chars -= oldest.length;
  }
  const root = parseAnew(grammar, path, text);
  session.trees.set(key, root);
  session.chars += key.length;
  return root;
}

const isPauseDue = (): boolean => performance.now() - pausedAtMs > PAUSE_EVERY_MS;

/** Timers and signals are heard only between turns of the event loop. */
async function pause(): Promise<void> {
  if (isPauseDue()) {
    await setImmediate();
    pausedAtMs = performance.now();
  }
  sessions.getStore()?.signal?.throwIfAborted();
}

const runtime = memoised(async () => {
  const treeSitter = await import("web-tree-sitter");
  await treeSitter.Parser.init();
  return treeSitter;
});

const load = memoised(async (parser: string) => {
  const { Language } = await runtime();
  const file = createRequire(import.meta.url).resolve(`@vscode/tree-sitter-wasm/wasm/tree-sitter-${parser}.wasm`);
  return { language: await Language.load(file), kinds: new Map<number, NodeKind>() };
});

async function parseAnew(grammar: Grammar, path: string, text: string): Promise<SyntaxNode> {
  const [{ Parser }, { language, kinds }] = await Promise.all([runtime(), load(grammar.parserFor(path))]);
  // An interrupted parser holds its place in the text, so no two texts can share one.
  const parser = new Parser().setLanguage(language);
  let parsed: Tree | null = null;
  let cursor: TreeCursor | undefined;
  try {
    while (!(parsed = parser.parse(text, null, { progressCallback: isPauseDue }))) await pause();
    cursor = parsed.walk();
    const tree = new SyntaxTree(grammar, path, text, parsed.rootNode.hasError);
    for (const _ of copyNodes(cursor, tree, kinds)) await pause();
    return tree.nodes[0] as SyntaxNode;
  } finally {
    cursor?.delete();
    parsed?.delete();
    parser.delete();
  }
}

/** Each question to the cursor is a call into WebAssembly, so what holds for a whole type is asked once. */
function kindAt(cursor: TreeCursor, grammar: Grammar, kinds: Map<number, NodeKind>): NodeKind {
  const id = cursor.nodeTypeId;
  const known = kinds.get(id);
  if (known) return known;
  const type = cursor.nodeType;
  const categories = (Object.keys(grammar.nodes) as Category[]).filter((one) => typesOf(grammar, one).includes(type));
  const kind = { type, isNamed: cursor.nodeIsNamed, isComment: type.endsWith("comment"), categories };
  kinds.set(id, kind);
  return kind;
}

/** The parser's own nodes find their parent by a search from the root, and must be freed. It yields where it may pause. */
function* copyNodes(cursor: TreeCursor, tree: SyntaxTree, kinds: Map<number, NodeKind>): Generator<void> {
  const open: { node: SyntaxNode; nesting: number; firstToken: number }[] = [];
  // A node gets its tokens once they are all known: an array that grows keeps room for sixteen more.
  const tokens: SyntaxNode[] = [];
  let previous: SyntaxNode | undefined;
  do {
    const [kind, above] = [kindAt(cursor, tree.grammar, kinds), open.at(-1)];
    const { startIndex: start, endIndex: end, currentFieldName: role } = cursor;
    const node: SyntaxNode = new SyntaxNode(tree, kind, { start, end, role, parent: above?.node, previous });
    const nesting = (above?.nesting ?? 0) + (node.isA("chain") ? 0 : 1);
    if (nesting > MAX_NESTING) throw new UnreadableSourceError(tree.path, `is nested too deeply at line ${node.line}`);
    if (tree.nodes.push(node) > MAX_NODES) throw new UnreadableSourceError(tree.path, "is too large to analyse");
    if (tree.nodes.length % PAUSE_EVERY_NODES === 0) yield;
    if (!kind.isComment) tokens.push(node);
    if (!kind.isComment && cursor.gotoFirstChild()) {
      open.push({ node, nesting, firstToken: tokens.length });
      previous = undefined;
      continue;
    }
    previous = node;
    for (let last = open.at(-1); last && !cursor.gotoNextSibling(); last = open.at(-1)) {
      last.node.tokens = tokens.splice(last.firstToken);
      last.node.endIndex = tree.nodes.length;
      previous = last.node;
      open.pop();
      cursor.gotoParent();
    }
  } while (open.length > 0);
}
