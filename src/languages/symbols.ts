import { childrenOf, field, lineOf, type Node } from "./syntax.js";

/** A function, class or method of Python, JavaScript or TypeScript, by its place in the text. */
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
  isAlone: boolean;
}

const DEFINITION =
  /^(function_(definition|declaration|signature)|generator_function_declaration|(abstract_)?class_(definition|declaration)|method_(definition|signature))$/;
const VALUE = /^(arrow_function|function_expression|generator_function|class)$/;
/** Python defines things conditionally too. */
const HOLDS_STATEMENTS = /^(if_statement|elif_clause|else_clause|try_statement|except_clause|block)$/;

export function symbolsIn(parent: Node | null, owner = ""): CodeSymbol[] {
  const symbols: CodeSymbol[] = [];
  let overload: CodeSymbol | null = null;
  for (const statement of childrenOf(parent)) {
    if (HOLDS_STATEMENTS.test(statement.type)) symbols.push(...symbolsIn(statement, owner));
    const bare = field(statement, "definition") ?? field(statement, "declaration") ?? statement;
    const defined = definedBy(bare);
    if (!defined) continue;
    const first = firstOf(statement, "decorator");
    const own: CodeSymbol = {
      name: owner + defined.name,
      line: lineOf(bare),
      commented: firstOf(first, "comment").startIndex,
      start: first.startIndex,
      bare: bare.startIndex,
      end: (statement.nextSibling?.type === ";" ? statement.nextSibling : statement).endIndex,
      isAlone: parent?.type === "block" && childrenOf(parent).length === 1,
    };
    // The signatures of an overloaded function are one symbol with its body.
    const symbol: CodeSymbol = overload?.name === own.name ? { ...overload, bare: overload.start, end: own.end } : own;
    const isSignature = bare.type.endsWith("signature") || /^@(typing\.)?overload\b/.test(statement.text);
    overload = isSignature ? symbol : null;
    if (isSignature) continue;
    symbols.push(symbol);
    if (defined.node.type.includes("class")) symbols.push(...symbolsIn(field(defined.node, "body"), `${symbol.name}.`));
  }
  return symbols;
}

function definedBy(node: Node): { name: string; node: Node } | null {
  if (DEFINITION.test(node.type)) return { name: field(node, "name")?.text ?? "", node };
  const [only, ...others] = node.type.endsWith("field_definition") ? [node] : childrenOf(node);
  const value = field(only, "value") ?? field(only, "right");
  const target = field(only, "name") ?? field(only, "property") ?? field(only, "left");
  if (!value || !target || others.length > 0 || !VALUE.test(value.type)) return null;
  return { name: target.text.replace(/^(module\.)?exports\.|\.prototype(?=\.)/, ""), node: value };
}

/** The first of the nodes of one type that stand right above a node, each on lines of its own. */
function firstOf(node: Node, type: string): Node {
  // The comments above the first statement of a Python block are outside that block.
  const above = node.previousSibling ?? (node.parent?.type === "block" ? node.parent.previousSibling : null);
  if (above?.type !== type || above.endPosition.row < node.startPosition.row - 1) return node;
  const trailsCode = type === "comment" && above.previousSibling?.endPosition.row === above.startPosition.row;
  // What opens a file is its licence or its interpreter.
  return trailsCode || (type === "comment" && above.startIndex === 0 && !above.text.startsWith("/**"))
    ? node
    : firstOf(above, type);
}
