import type { Literal, LiteralValue } from "../../core/outline.js";
import { operatorOf } from "./expressions.js";
import type { SyntaxNode } from "./node.js";

const CONSTANTS: Readonly<Record<string, LiteralValue>> = {
  true: true,
  false: false,
  none: null,
  null: null,
  null_literal: null,
  nil: null,
  undefined: null,
};
/** As "use strict" is. Unlike a docstring, it changes what the code does. */
const DIRECTIVE = /^["']use [\w :-]+["'];?$/;
const FOLDABLE = /^((unary|binary)_(operator|expression)|concatenated_string|parenthesized_expression)$/;
const ESCAPE = /\\(?:x(\p{AHex}{2})|u(\p{AHex}{4})|u\{(\p{AHex}{1,5})\}|([^]))/gu;
const LETTERS: Readonly<Record<string, string>> = { n: "\n", t: "\t", r: "\r", 0: "\0" };

/** The text that the inside of a string literal stands for. */
export function unescaped(literal: string): string {
  return literal.replace(ESCAPE, (_, ...[byte, unit, point, other = ""]: (string | undefined)[]) => {
    const code = byte ?? unit ?? point;
    return code ? String.fromCodePoint(Number.parseInt(code, 16)) : (LETTERS[other] ?? other);
  });
}

const values = new WeakMap<SyntaxNode, LiteralValue | undefined>();

/** The value of a literal, or of arithmetic and joining on literals; undefined for anything else. */
export function valueOf(node: SyntaxNode): LiteralValue | undefined {
  if (!node.is(FOLDABLE)) return plainValueOf(node);
  const isPending = (part: SyntaxNode): boolean => part.is(FOLDABLE) && !values.has(part);
  for (const part of node
    .walk((inner) => !isPending(inner))
    .filter(isPending)
    .reverse()) {
    const operator = part.type === "concatenated_string" ? "+" : operatorOf(part);
    values.set(part, folded(operator, part.children.map(valueOf)));
  }
  return values.get(node);
}

function plainValueOf(node: SyntaxNode): LiteralValue | undefined {
  if (!node.isNamed) return undefined;
  if (node.isA("string")) return isPlainString(node) ? stringValue(node.text) : undefined;
  if (node.isA("number")) return numberValue(node.text);
  if (node.type === "boolean_literal") return node.text === "true";
  return Object.hasOwn(CONSTANTS, node.type) ? CONSTANTS[node.type] : undefined;
}

function folded(operator: string, operands: readonly (LiteralValue | undefined)[]): LiteralValue | undefined {
  const [a, b] = operands;
  if (operands.includes(undefined)) return undefined;
  if (operator === "( )") return a;
  // Unlike `join`, `+` does not copy the text so far at each link of a long sum.
  if (operator === "+" && operands.every((value) => typeof value === "string"))
    return operands.reduce((text, value) => text + value, "");
  if (typeof a !== "number") return undefined;
  if (b === undefined) return operator === "-" ? -a : undefined;
  return typeof b === "number" ? { "+": a + b, "-": a - b, "*": a * b }[operator] : undefined;
}

/** A string in which nothing is computed. */
export function isPlainString(node: SyntaxNode): boolean {
  return node.isA("string") && !node.tokens.some((token) => token.isA("interpolation"));
}

/** The letters before a string literal's quotes, and the text between them. */
export function partsOfString(text: string): { prefix: string; body: string } {
  const [, prefix = "", , body = text] = /^([a-zA-Z]*)#*("""|'''|["'`])([^]*)\2#*$/.exec(text) ?? [];
  return { prefix: prefix.toLowerCase(), body };
}

export function isDocstring(node: SyntaxNode): boolean {
  const [only, other] = node.type === "expression_statement" ? node.children : [];
  return only?.type === "string" && !other && isPlainString(only) && !DIRECTIVE.test(node.text);
}

function stringValue(text: string): string {
  const { prefix, body } = partsOfString(text);
  return prefix.includes("r") ? body : unescaped(body);
}

function numberValue(text: string): number | undefined {
  const digits = text.replaceAll("_", "");
  const value = Number(/^0x/i.test(digits) ? digits : digits.replace(/([iuf](\d+|size)|[nlLfFdD])$/, ""));
  return Number.isNaN(value) ? undefined : value;
}

/** The nodes that are literals, outermost only. */
export function literalNodes(node: SyntaxNode): SyntaxNode[] {
  const isLiteral = (found: SyntaxNode): boolean => valueOf(found) !== undefined;
  return node.walk((found) => isLiteral(found) || isDocstring(found)).filter(isLiteral);
}

export function literalOf(node: SyntaxNode): Literal {
  return { value: valueOf(node) ?? null, ...node.span };
}
