import { createRequire } from "node:module";
import type { Node, Parser } from "web-tree-sitter";
import { memoised } from "../core/memoised.js";

export type { Node };

export type Grammar = "python" | "javascript" | "typescript" | "tsx" | "go" | "rust" | "java" | "bash";

const GRAMMARS: readonly (readonly [RegExp, Grammar])[] = [
  [/\.pyi?$/, "python"],
  [/\.[cm]?jsx?$/, "javascript"],
  [/\.[cm]?ts$/, "typescript"],
  [/\.tsx$/, "tsx"],
  [/\.go$/, "go"],
  [/\.rs$/, "rust"],
  [/\.java$/, "java"],
  [/\.(ba)?sh$/, "bash"],
];

export function grammarOf(path: string): Grammar | null {
  return GRAMMARS.find(([pattern]) => pattern.test(path))?.[1] ?? null;
}

/** How much a function of WebAssembly runs before V8 optimises it. `eager` is V8's own figure. */
const TIERING_BUDGET = { eager: 1_800_000, patient: 2_000_000_000 };
let tieringBudget = TIERING_BUDGET.patient;

/** To optimise a parser takes a quarter of a second of CPU, which a few files never earn back. Call this before the first. */
export function expectManyFiles(): void {
  tieringBudget = TIERING_BUDGET.eager;
}

const runtime = memoised(async () => {
  const [treeSitter, v8] = await Promise.all([import("web-tree-sitter"), import("node:v8")]);
  v8.setFlagsFromString(`--wasm-tiering-budget=${tieringBudget}`);
  await treeSitter.Parser.init();
  return treeSitter;
});

const parserFor = memoised(async (grammar: Grammar): Promise<Parser> => {
  const { Language, Parser } = await runtime();
  const file = createRequire(import.meta.url).resolve(`@vscode/tree-sitter-wasm/wasm/tree-sitter-${grammar}.wasm`);
  return new Parser().setLanguage(await Language.load(file));
});

/** Lends `read` a syntax tree, whose indices are those of `text`. No node may outlive the call: its memory is freed. */
export async function withSyntax<T>(grammar: Grammar, text: string, read: (root: Node) => T): Promise<T> {
  const tree = (await parserFor(grammar)).parse(text);
  if (!tree) throw new Error(`the ${grammar} parser gave no tree`);
  try {
    return read(tree.rootNode);
  } finally {
    tree.delete();
  }
}

export function childrenOf(node: Node | null | undefined): Node[] {
  return node?.namedChildren.filter((child): child is Node => child !== null && !child.type.endsWith("comment")) ?? [];
}

export function descendants(node: Node, ...types: string[]): Node[] {
  return node.descendantsOfType(types).filter((found): found is Node => found !== null);
}

/** From the parent outwards. */
export function ancestors(node: Node): Node[] {
  const { parent } = node;
  return parent ? [parent, ...ancestors(parent)] : [];
}

export function field(node: Node | null | undefined, name: string): Node | null {
  return node?.childForFieldName(name) ?? null;
}

export function lineOf(node: Node): number {
  return node.startPosition.row + 1;
}
