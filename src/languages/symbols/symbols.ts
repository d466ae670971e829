import type { SyntaxNode } from "../syntax/node.js";

/** A function, class or method, by its place in the text. */
export interface CodeSymbol {
  /** As in `total` or `Cart.total`. */
  name: string;
  line: number;
  /** Where its comments start, where its decorators or `export` do, where the bare definition does, and where all end. */
  commented: number;
  start: number;
  bare: number;
  end: number;
  /** It is all that its Python block holds. */
  isOnlyStatement: boolean;
}

const DEFINITION =
  /^(function_(definition|declaration|signature)|generator_function_declaration|(abstract_)?class_(definition|declaration)|method_(definition|signature))$/;
const VALUE = /^(arrow_function|function_expression|generator_function|class)$/;
/** Python defines things conditionally too. */
const HOLDS_STATEMENTS = /^(if_statement|elif_clause|else_clause|try_statement|except_clause|block)$/;

export function symbolsIn(parent: SyntaxNode | undefined, owner = ""): CodeSymbol[] {
  const symbols: CodeSymbol[] = [];
  let overload: CodeSymbol | null = null;
  const isStatement = (node: SyntaxNode): boolean => node !== parent && !node.is(HOLDS_STATEMENTS);
  for (const statement of parent?.walk(isStatement).filter((node) => node.isNamed && isStatement(node)) ?? []) {
    const bare = statement.field("definition") ?? statement.field("declaration") ?? statement;
    const defined = definedBy(bare);
    if (!defined) continue;
    const first = firstOf(statement, "decorator");
    const own: CodeSymbol = {
      name: owner + defined.name,
      line: bare.line,
      commented: firstOf(first, "comment").start,
      start: first.start,
      bare: bare.start,
      end: (statement.next?.type === ";" ? statement.next : statement).end,
      isOnlyStatement: statement.parent?.type === "block" && statement.parent.tokens.length === 1,
    };
    // The signatures of an overloaded function are one symbol with its body.
    const symbol: CodeSymbol = overload?.name === own.name ? { ...overload, bare: overload.start, end: own.end } : own;
    const isSignature = bare.type.endsWith("signature") || /^@(typing\.)?overload\b/.test(statement.text);
    overload = isSignature ? symbol : null;
    if (isSignature) continue;
    symbols.push(symbol);
    if (defined.node.type.includes("class")) symbols.push(...symbolsIn(defined.node.field("body"), `${symbol.name}.`));
  }
  return symbols;
}

function definedBy(node: SyntaxNode): { name: string; node: SyntaxNode } | null {
  if (DEFINITION.test(node.type)) return { name: node.field("name")?.text ?? "", node };
  const [only, ...others] = node.type.endsWith("field_definition") ? [node] : node.children;
  const value = only?.field("value") ?? only?.field("right");
  const target = only?.field("name") ?? only?.field("property") ?? only?.field("left");
  if (!value || !target || others.length > 0 || !VALUE.test(value.type)) return null;
  return { name: target.text.replace(/^(module\.)?exports\.|\.prototype(?=\.)/, ""), node: value };
}

/** The first of the nodes of one type that stand right above a node, each on lines of its own. */
function firstOf(start: SyntaxNode, type: string): SyntaxNode {
  for (let node = start; ; ) {
    // The comments above the first statement of a Python block are outside that block.
    const above = node.previous ?? (node.parent?.type === "block" ? node.parent.previous : undefined);
    if (above?.type !== type || above.endLine < node.line - 1) return node;
    // What opens a file is its licence or its interpreter.
    const opensFile = above.start === 0 && !above.startsWith("/**");
    if (above.isComment && (opensFile || above.previous?.endLine === above.line)) return node;
    node = above;
  }
}
