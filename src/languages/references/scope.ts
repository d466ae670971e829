import { groupBy } from "../../core/collections.js";
import { HERE, type ModuleDefinition, type NameChain, UNKNOWN } from "../../core/references.js";
import { childrenOf, fromChildren, type SyntaxNode } from "../syntax/node.js";

/** A name that a statement binds. What it stands for is worked out only once its scope is complete. */
export interface ScopedName {
  name: string;
  kind: ModuleDefinition["kind"];
  node: SyntaxNode;
  value?: (scope: Scope) => NameChain;
}

/** How many aliases of aliases are followed. */
const MAX_ALIASES = 30;

/** The local names in force at some point of a file. A name that is not local belongs to the file's top level. */
export class Scope {
  readonly parent: Scope | null;
  private readonly locals: ReadonlyMap<string, ScopedName[]>;
  private readonly pending = new Set<string>();

  constructor(parent: Scope | null = null, locals: readonly ScopedName[] = []) {
    this.parent = parent;
    this.locals = groupBy(locals, ({ name }) => name);
  }

  chainOf(name: string): NameChain {
    const [first, second] = this.locals.get(name) ?? [];
    if (!first) return this.parent?.chainOf(name) ?? { from: HERE, names: [name] };
    const isPlain = first.kind === "value" || first.kind === "import";
    if (!isPlain || !first.value || second || this.pending.has(name) || this.pending.size > MAX_ALIASES) return UNKNOWN;
    this.pending.add(name);
    const chain = first.value(this);
    this.pending.delete(name);
    return chain;
  }
}

export function definitionOf({ name, kind, node, value }: ScopedName, scope: Scope): ModuleDefinition {
  return {
    name,
    kind,
    line: node.line,
    value: value?.(scope) ?? UNKNOWN,
    members: [],
    bases: [],
    registered: false,
    body: kind === "function" || kind === "class" ? node.field("body")?.text : undefined,
  };
}

/** The text that an expression gives, with `*` for each part that is computed. */
export function patternOf(expression: SyntaxNode | undefined): string {
  if (!expression) return "*";
  const isLeaf = (node: SyntaxNode): boolean => !node.is(/^binary_(operator|expression)$/);
  return fromChildren<string>(expression, isLeaf, (node, patternOfPart) => {
    if (node.is(/^(template_)?string$/)) {
      const parts = node.children.filter(({ type }) => type !== "string_start" && type !== "string_end");
      return parts.map((part) => (part.is(/^string_(content|fragment)$/) ? part.text : "*")).join("");
    }
    if (node.type === "call") {
      const [template, method] = childrenOf(node.field("function"));
      return method?.text === "format" ? patternOf(template).replace(/\{[^{}]*\}/g, "*") : "*";
    }
    if (isLeaf(node)) return "*";
    const [left = "*", right = "*"] = node.children.map(patternOfPart);
    const operator = node.field("operator")?.text;
    return operator === "+" ? left + right : operator === "%" ? left.replace(/%\w/g, "*") : "*";
  });
}
