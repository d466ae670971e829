import { groupBy } from "../../core/collections.js";
import type { LiteralValue } from "../../core/outline.js";
import { calleeOf, operatorOf, unwrapped } from "./expressions.js";
import { fingerprintOf } from "./fingerprint.js";
import { literalNodes, valueOf } from "./literals.js";
import { enclosing, fromParent, type SyntaxNode } from "./node.js";

/** A constant on which shipped code branches or looks something up. */
export interface Key {
  path: string;
  line: number;
  value: LiteralValue;
  /** Compared for equality or matched; an entry of a table; or only a limit. */
  kind: "exact" | "entry" | "bound";
  /** Shared by the keys of one table, or of one chain of comparisons. */
  family: string;
  /** How often each constant occurs in its branch or entry, itself included. The keys of one branch share it. */
  outcome: ReadonlyMap<LiteralValue, number>;
}

const EQUALITY = /^(===?|!==?|in|not in|is)$/;
const ORDER = /^[<>]=?( [<>]=?)?$/;
const MATCHES =
  /\.(starts_?with|ends_?with|includes|contains|match|fullmatch|search|test|eq|equals|replace(All)?|compile|HasPrefix|HasSuffix|EqualFold|is)$/i;

/** The constants on which shipped code branches or looks things up, with the constants that each leads to. */
export function keysIn(root: SyntaxNode, inTests: ReadonlySet<SyntaxNode>): Key[] {
  const { path } = root.tree;
  const nodes = root.walk((node) => inTests.has(node));
  const literals = new Set(literalNodes(root));
  const constants = new Map(
    nodes.flatMap((node): [string, LiteralValue][] => {
      const name = node.isA("binding")
        ? (node.field("left") ?? node.field("name") ?? node.field("pattern"))
        : undefined;
      const given = name && (node.field("right") ?? node.field("value"));
      const value = given && valueOf(given.type === "expression_list" ? (given.children[0] ?? given) : given);
      return name && value !== undefined ? [[name.text, value]] : [];
    }),
  );
  const constantOf = (node: SyntaxNode): LiteralValue | undefined => {
    if (node.type === "regex") return node.field("pattern")?.text;
    if (node.type === "property_identifier" && node.role === "key") return node.text;
    return literals.has(node) ? valueOf(node) : node.type === "identifier" ? constants.get(node.text) : undefined;
  };

  const counted = new Map<SyntaxNode, Key["outcome"]>();
  const constantsIn = (outcome: SyntaxNode): Key["outcome"] => {
    const known = counted.get(outcome);
    if (known) return known;
    // The branches that follow in a chain of `else if` are not this one's.
    const own = outcome.walk((inner) => inner !== outcome && continuesChain(inner));
    const groups = groupBy(
      own.map(constantOf).filter((value) => value !== undefined),
      (value) => value,
    );
    const counts = new Map([...groups].map(([value, { length }]) => [value, length]));
    counted.set(outcome, counts);
    return counts;
  };

  return nodes.flatMap((node): Key[] => {
    const value = constantOf(node);
    const use = value === undefined ? null : useOf(node);
    if (value === undefined || !use) return [];

    return [
      {
        path,
        line: node.line,
        value,
        kind: use.kind,
        family: `${ownerOf(node) ?? ""} ${use.subject}`,
        outcome: constantsIn(use.outcome),
      },
    ];
  });
}

/** The name of the outermost definition that holds a node. */
const ownerOf = fromParent<string | undefined>(
  (node, above) => above ?? (node.field("name") ?? (node.type === "assignment" ? node.field("left") : undefined))?.text,
);
const branchAround = enclosing("conditional");
const statementAround = enclosing(/statement$|declaration$/);

function continuesChain(node: SyntaxNode): boolean {
  if (!node.isA("conditional") || node.type === "elif_clause") return false;
  return node.role === "alternative" || node.previous?.type === "else";
}

function useOf(constant: SyntaxNode): { kind: Key["kind"]; subject: string; outcome: SyntaxNode } | null {
  let node = constant;
  while (node.parent?.isA("wrapper")) node = node.parent;
  const { parent } = node;
  if (!parent) return null;
  const branch = branchAround(node) ?? statementAround(node) ?? parent;

  if (parent.isA("comparison")) {
    const other = parent.children.find((child) => child !== node);
    // To read the other side at each link of a long sum would take quadratic time.
    if (operatorOf(parent) === "+" && other?.isA("chain")) return null;
    // A remainder or a length says something of many inputs.
    const isGeneral = /%|\blen\(|\.(length|size)\b/.test(other?.text ?? "");
    if (EQUALITY.test(operatorOf(parent)) && other && !isGeneral)
      return { kind: "exact", subject: fingerprintOf(unwrapped(other)), outcome: branch };
    return ORDER.test(operatorOf(parent)) || (isGeneral && !other?.text.includes("%"))
      ? { kind: "bound", subject: "", outcome: branch }
      : null;
  }
  if (parent.isA("case") && (node === firstChildOf(parent) || node.type === "case_pattern"))
    return { kind: "exact", subject: "cases", outcome: parent };
  const call = parent.parent;
  if (
    constant.type === "regex" ||
    (call && call.isA("call") && MATCHES.test(calleeOf(call)) && node === firstChildOf(parent))
  )
    return { kind: "exact", subject: "pattern", outcome: branch };

  const holders: SyntaxNode[] = [];
  for (let holder = node.parent; holder && (holder.isA("collection") || holder.isA("entry")); holder = holder.parent)
    holders.push(holder);
  const table = holders.at(-1);
  const entry = holders.at(-2) ?? branch;
  const isValue =
    node.role === "value" ||
    (entry !== branch &&
      (firstChildOf(entry)?.end ?? 0) < node.start &&
      entry.tokens.findLast(({ isNamed }) => isNamed)?.start === node.start);
  const isReturned = table?.parent?.is(/^return_statement$/) === true;
  return table && !isValue && !isReturned ? { kind: "entry", subject: "table", outcome: entry } : null;
}

const firstChildOf = ({ tokens }: SyntaxNode): SyntaxNode | undefined => tokens.find(({ isNamed }) => isNamed);
