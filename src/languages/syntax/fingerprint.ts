import { isDocstring, isPlainString, partsOfString } from "./literals.js";
import { fromChildren, type SyntaxNode } from "./node.js";

const PUNCTUATION = /^([,;()\n]|string_end|line_continuation)$/;
/** Their tokens, such as escapes, do not cover their text. */
const VERBATIM = /^(string_(content|fragment)|regex_pattern|.*string_literal|heredoc_body)$/;
/** Their brackets or commas mean something even around one item. */
const GROUP = /tuple|_list$|^(arguments|unit_expression|subshell)$/;

/**
 * A text that two nodes share if they differ only in layout, quotes, comments, docstrings and what `omits` accepts.
 * Code with an equal fingerprint is taken to behave the same, so a doubtful difference is kept.
 */
export function fingerprintOf(root: SyntaxNode, omits: (node: SyntaxNode) => boolean = () => false): string {
  const isDropped = (node: SyntaxNode): boolean =>
    omits(node) || isDocstring(node) || (node.is(PUNCTUATION) && !isMeaningful(node));
  const isLeaf = (node: SyntaxNode): boolean => isPlainString(node) || node.is(VERBATIM) || isDropped(node);
  return fromChildren<string>(root, isLeaf, (node, printOf) => {
    if (isDropped(node)) return "";
    if (isPlainString(node)) return stringPrint(node);
    if (node.type === "string_start") return node.text.replace(/["']/g, "");
    if (node.tokens.length === 0 || node.is(VERBATIM)) return node.text;
    const parts = node.tokens.map(printOf).filter((part) => part !== "");
    // Unlike `join`, `+` does not copy the text so far at each link of a long chain.
    const inner = parts.reduce((text, part) => (text === "" ? part : `${text} ${part}`), "");
    return parts.length > 1 || node.is(GROUP) ? `(${inner})` : inner;
  });
}

/** Escapes stay as they are written, since each language reads them in its own way. */
function stringPrint(node: SyntaxNode): string {
  if (!node.is(/^(raw_|template_)?string$/)) return node.text;
  const { prefix, body } = partsOfString(node.text);
  const isRaw = node.type !== "string" || prefix.includes("r");
  return prefix.replace("u", "") + JSON.stringify(isRaw ? body : body.replace(/\\(["'])|(\\.)/g, "$1$2"));
}

/** Punctuation that is more than layout: in `[0; 3]`, `for (; a; )`, `[a, , b]`, `d[a,]`, `(a?.b).c` and `{ a; }`. */
function isMeaningful(node: SyntaxNode): boolean {
  const { type, parent } = node;
  if (!parent) return false;
  if (type === ";")
    return (
      parent.is(/^(for_\w+|token_tree|array_expression)$/) ||
      (parent.type === "empty_statement" && parent.parent?.type === "for_statement") ||
      (parent.type === "expression_statement" && parent.parent?.type === "block")
    );
  if (type === ",")
    return parent.type === "subscript"
      ? parent.tokens.at(-2) === node
      : parent.is(/^array/) && node.previousToken?.is(/^[,[]$/) === true;
  return (
    parent.role !== "condition" &&
    parent.type === "parenthesized_expression" &&
    parent.firstDescendant("optional_chain", "?.") !== undefined
  );
}
