import { type Chain, type Definition, HERE, UNKNOWN } from "../../core/references/module.js";
import { childrenOf, lineOf, type Node } from "../syntax.js";

/** A name that a statement binds. What it stands for is worked out only once its scope is complete. */
export interface Declaration {
  name: string;
  kind: Definition["kind"];
  node: Node;
  value?: (scope: Scope) => Chain;
}

/** The local names in force at some point of a file. A name that is not local belongs to the file's top level. */
export class Scope {
  readonly parent: Scope | null;
  private readonly locals: readonly Declaration[];
  private readonly pending = new Set<string>();

  constructor(parent: Scope | null = null, locals: readonly Declaration[] = []) {
    this.parent = parent;
    this.locals = locals;
  }

  chainOf(name: string): Chain {
    const [first, ...others] = this.locals.filter((local) => local.name === name);
    if (!first) return this.parent?.chainOf(name) ?? { from: HERE, names: [name] };
    const isPlain = first.kind === "value" || first.kind === "import";
    if (!isPlain || !first.value || others.length > 0 || this.pending.has(name)) return UNKNOWN;
    this.pending.add(name);
    const chain = first.value(this);
    this.pending.delete(name);
    return chain;
  }
}

export function definitionOf({ name, kind, node, value }: Declaration, scope: Scope): Definition {
  return {
    name,
    kind,
    line: lineOf(node),
    value: value?.(scope) ?? UNKNOWN,
    members: [],
    bases: [],
    registered: false,
  };
}

/** The text that an expression gives, with `*` for each part that is computed. */
export function patternOf(node: Node | null | undefined): string {
  switch (node?.type) {
    case "string":
    case "template_string": {
      const parts = childrenOf(node).filter(({ type }) => type !== "string_start" && type !== "string_end");
      return parts.map(({ type, text }) => (/^string_(content|fragment)$/.test(type) ? text : "*")).join("");
    }
    case "binary_operator":
    case "binary_expression": {
      const [left, right] = childrenOf(node).map(patternOf);
      const operator = node.childForFieldName("operator")?.text;
      return operator === "+" ? `${left}${right}` : operator === "%" ? (left ?? "*").replace(/%\w/g, "*") : "*";
    }
    case "call": {
      const [template, method] = childrenOf(node.childForFieldName("function"));
      return method?.text === "format" ? patternOf(template).replace(/\{[^}]*\}/g, "*") : "*";
    }
    default:
      return "*";
  }
}
