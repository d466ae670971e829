import {
  type Chain,
  type Definition,
  emptyModule,
  extended,
  HERE,
  type Module,
  UNKNOWN,
} from "../../core/references/module.js";
import { childrenOf, descendants, field, lineOf, type Node } from "../syntax.js";
import { chainOf, declarationsIn, importsOf, OPENS_SCOPE, parametersOf, valueOfAssignment } from "./python-names.js";
import { type Declaration, definitionOf, patternOf, Scope } from "./scope.js";

const LOOKS_UP = /^(getattr|hasattr|setattr|delattr)$|\.(setattr|delattr|object|spy)$/;
const LISTS_MEMBERS = /^(vars|dir)$|\bgetmembers$/;
/** Decorators that only change how a function is called. */
const PLAIN_DECORATOR =
  /^@([\w.]+\.)?(staticmethod|classmethod|property|setter|deleter|cached_property|lru_cache|cache|wraps|dataclass|overload|override|final|abstractmethod|contextmanager|asynccontextmanager|total_ordering|deprecated)\b/;

export function readPython(root: Node): Module {
  const module = emptyModule(null);
  const top = new Scope();
  module.definitions = declarationsIn(root).map((declaration) => described(declaration, top));
  visit(root, top, null, module);
  return module;
}

export function isRegistered(definition: Node): boolean {
  const siblings = definition.parent?.type === "decorated_definition" ? childrenOf(definition.parent) : [];
  return siblings.some(({ type, text }) => type === "decorator" && !PLAIN_DECORATOR.test(text));
}

function described(declaration: Declaration, scope: Scope): Definition {
  const { node, kind } = declaration;
  const definition = { ...definitionOf(declaration, scope), registered: kind !== "import" && isRegistered(node) };
  if (kind !== "class") return definition;
  const own = declarationsIn(field(node, "body"));
  const fields = own
    .filter((member) => member.kind === "function")
    .flatMap((method) => fieldsSetBy(method.node, scope));
  return {
    ...definition,
    members: [...own.map((member) => described(member, scope)), ...fields],
    bases: basesOf(node, scope),
  };
}

function basesOf(node: Node, scope: Scope): Chain[] {
  return childrenOf(field(node, "superclasses")).map((base) =>
    chainOf(base.type === "subscript" ? field(base, "value") : base, scope),
  );
}

function fieldsSetBy(method: Node, outer: Scope): Definition[] {
  const scope = new Scope(outer, [...parametersOf(method, outer, null), ...declarationsIn(field(method, "body"))]);
  return descendants(method, "assignment").flatMap((node) => {
    const name = /^self\.(\w+)$/.exec(field(node, "left")?.text ?? "")?.[1];
    return name
      ? [definitionOf({ name, kind: "value", node, value: () => valueOfAssignment(node, scope) }, scope)]
      : [];
  });
}

/** The class whose body is being read. Its methods do not see the names of that body. */
interface Enclosing {
  self: Chain;
  base: Chain;
  outer: Scope;
}

function visit(node: Node, scope: Scope, enclosing: Enclosing | null, module: Module): void {
  const use = (chain: Chain, lookup?: string, at = node): void => {
    module.uses.push({ chain, line: lineOf(at), lookup });
  };
  let children = childrenOf(node);
  switch (node.type) {
    case "identifier":
      return use(chainOf(node, scope));
    case "attribute":
      if (field(node, "attribute")?.text === "__dict__") use(chainOf(field(node, "object"), scope), keyOf(node));
      else use(chainOf(node, scope));
      children = children.slice(0, 1);
      break;
    case "keyword_argument":
      children = children.slice(1);
      break;
    case "import_statement":
    case "import_from_statement": {
      for (const item of importsOf(node)) use(item.needs, undefined, item.node);
      const from = children.some(({ type }) => type === "wildcard_import") && field(node, "module_name")?.text;
      if (from) module.stars.push(from);
      return from ? use({ from, names: [] }) : undefined;
    }
    case "call":
      visitCall(node, scope, use);
      break;
    case "string":
      module.strings.push({ text: patternOf(node), line: lineOf(node) });
      break;
    case "assignment":
    case "augmented_assignment":
      for (const item of field(node, "left")?.text === "__all__" ? descendants(node, "string") : []) {
        module.advertised.push(patternOf(item));
        use({ from: HERE, names: [patternOf(item)] }, undefined, item);
      }
      break;
  }
  if (OPENS_SCOPE.test(node.type)) visitScope(node, scope, enclosing, module);
  else for (const child of children) visit(child, scope, enclosing, module);
}

function visitCall(node: Node, scope: Scope, use: (chain: Chain, lookup?: string) => void): void {
  const callee = field(node, "function")?.text ?? "";
  const [first, second] = childrenOf(field(node, "arguments"));
  if (LOOKS_UP.test(callee) && second) use(chainOf(first, scope), patternOf(second));
  else if (LISTS_MEMBERS.test(callee) && first) use(chainOf(first, scope), keyOf(node));
  else if (/\b(methodcaller|attrgetter)$/.test(callee)) use(UNKNOWN, patternOf(first));
  else if (callee === "globals") use({ from: HERE, names: [] }, keyOf(node));
  else if (callee === "eval") use({ from: HERE, names: [] }, patternOf(first).replace(/[^\w*].*/s, ""));
  else if (callee.endsWith("import_module")) use(chainOf(node, scope));
}

/** The key that is sought in a table of names, as in `table[key]` and `table.get(key)`. */
function keyOf({ parent }: Node): string {
  if (parent?.type === "subscript") return patternOf(field(parent, "subscript"));
  const isGet = parent?.type === "attribute" && field(parent, "attribute")?.text === "get";
  return isGet ? patternOf(childrenOf(field(parent.parent, "arguments"))[0]) : "*";
}

function visitScope(node: Node, scope: Scope, enclosing: Enclosing | null, module: Module): void {
  const body = field(node, "body");
  const name = field(node, "name")?.text;
  if (name && scope.parent && !enclosing) module.nested.push(name);
  if (name === undefined && node.type !== "lambda") {
    const inner = new Scope(scope, declarationsIn(node));
    for (const child of childrenOf(node)) visit(child, inner, null, module);
    return;
  }
  // Defaults, annotations and base classes are read outside the scope.
  const parameters = childrenOf(field(node, "parameters"));
  const outside = [field(node, "superclasses"), field(node, "return_type")].concat(
    parameters.flatMap((parameter) => [field(parameter, "type"), field(parameter, "value")]),
  );
  for (const part of outside) if (part) visit(part, scope, enclosing, module);
  if (!body) return;

  const outer = enclosing?.outer ?? scope;
  if (node.type === "class_definition") {
    const self = enclosing ? extended(enclosing.self, name ?? "") : scope.chainOf(name ?? "");
    const base = basesOf(node, scope)[0] ?? UNKNOWN;
    return visit(body, new Scope(outer, declarationsIn(body)), { self, base, outer }, module);
  }
  const isMethod = enclosing && name && !childrenOf(node.parent).some(({ text }) => text === "@staticmethod");
  const shared = descendants(body, "global_statement", "nonlocal_statement")
    .flatMap(childrenOf)
    .map(({ text }) => text);
  const locals: Declaration[] = [
    ...parametersOf(node, scope, isMethod ? enclosing.self : null),
    ...declarationsIn(body).filter((local) => !shared.includes(local.name)),
    { name: "super()", kind: "value", node, value: () => enclosing?.base ?? UNKNOWN },
  ];
  visit(body, new Scope(outer, locals), null, module);
}
