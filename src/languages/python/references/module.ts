import {
  emptyModule,
  extended,
  HERE,
  type Module,
  type ModuleDefinition,
  type NameChain,
  UNKNOWN,
} from "../../../core/references.js";
import { definitionOf, patternOf, Scope, type ScopedName } from "../../references/scope.js";
import { childrenOf, enclosing as nearest, type SyntaxNode, visitAll } from "../../syntax/node.js";
import { contextOf, recordSignatureOf, signatureOf } from "./calls.js";
import {
  chainOf,
  declarationsIn,
  importsOf,
  OPENS_SCOPE,
  parametersOf,
  typeParametersOf,
  valueOfAssignment,
} from "./names.js";

const LOOKS_UP = /^(getattr|hasattr|setattr|delattr)$|\.(setattr|delattr|object|spy)$/;
const LISTS_MEMBERS = /^(vars|dir)$|\bgetmembers$/;
/** Decorators that only change how a function is called. */
const PLAIN_DECORATOR =
  /^@([\w.]+\.)?(staticmethod|classmethod|property|setter|deleter|cached_property|lru_cache|cache|wraps|dataclass|overload|override|final|abstractmethod|contextmanager|asynccontextmanager|total_ordering|deprecated)\b/;

/** What lets a module make names as it runs. */
const MAKES_NAMES =
  /^def __getattr__\b|\b(globals|locals|vars)\(\)|\bexec\(|\bmodules\[|\bglobal_enum\b|\._convert_\(/m;

export function readPython(root: SyntaxNode): Module {
  const module = emptyModule(null);
  const top = new Scope();
  const setByFunctions = root
    .descendants("global_statement")
    .flatMap(childrenOf)
    .map((node): ScopedName => ({ name: node.text, kind: "value", node }));
  module.definitions = [...setByFunctions, ...declarationsIn(root)].map((declaration) => described(declaration, top));
  module.isOpen = MAKES_NAMES.test(root.tree.text);
  visitAll(within([root], top, null), (place) => visit(place, module));
  return module;
}

export function isRegistered(definition: SyntaxNode): boolean {
  const siblings = definition.parent?.type === "decorated_definition" ? definition.parent.children : [];
  return siblings.some(({ type, text }) => type === "decorator" && !PLAIN_DECORATOR.test(text));
}

function described(declaration: ScopedName, scope: Scope): ModuleDefinition {
  const { node, kind } = declaration;
  const definition = { ...definitionOf(declaration, scope), registered: kind !== "import" && isRegistered(node) };
  if (kind === "function") return { ...definition, signature: signatureOf(node) };
  if (kind !== "class") return definition;
  const own = declarationsIn(node.field("body"));
  const fields = own
    .filter((member) => member.kind === "function")
    .flatMap((method) => fieldsSetBy(method.node, scope));
  return {
    ...definition,
    members: [...own.map((member) => described(member, scope)), ...fields],
    bases: basesOf(node, scope),
    signature: own.some(({ name }) => name === "__init__") ? undefined : recordSignatureOf(node),
  };
}

function basesOf(node: SyntaxNode, scope: Scope): NameChain[] {
  return childrenOf(node.field("superclasses")).map((base) =>
    chainOf(base.type === "subscript" ? base.field("value") : base, scope),
  );
}

function fieldsSetBy(method: SyntaxNode, outer: Scope): ModuleDefinition[] {
  const scope = new Scope(outer, [...parametersOf(method, outer, null), ...declarationsIn(method.field("body"))]);
  return method.descendants("assignment").flatMap((node) => {
    const name = /^self\.(\w+)$/.exec(node.field("left")?.text ?? "")?.[1];
    return name
      ? [definitionOf({ name, kind: "value", node, value: () => valueOfAssignment(node, scope) }, scope)]
      : [];
  });
}

/** The class whose body is being read. Its methods do not see the names of that body. */
interface Enclosing {
  self: NameChain;
  base: NameChain;
  outer: Scope;
}

type Visit = [node: SyntaxNode, scope: Scope, enclosing: Enclosing | null];
const within = (nodes: readonly SyntaxNode[], scope: Scope, enclosing: Enclosing | null): Visit[] =>
  nodes.map((node) => [node, scope, enclosing]);

/** Notes what a node uses, and gives the nodes below it that are still to be visited. */
function visit([node, scope, enclosing]: Visit, module: Module): Visit[] {
  const use = (chain: NameChain, lookup?: string, at = node): void => {
    module.uses.push({ chain, line: at.line, lookup, ...contextOf(node, chain) });
  };
  let children = node.children;
  switch (node.type) {
    case "identifier":
      use(chainOf(node, scope));
      break;
    case "attribute":
      if (node.field("attribute")?.text === "__dict__") use(chainOf(node.field("object"), scope), keyOf(node));
      else use(chainOf(node, scope));
      children = children.slice(0, 1);
      break;
    case "future_import_statement":
      return [];
    case "dotted_name":
      children = children.slice(0, 1);
      break;
    case "keyword_pattern":
    case "keyword_argument":
      children = children.slice(1);
      break;
    case "import_statement":
    case "import_from_statement": {
      for (const item of importsOf(node)) use(item.needs, undefined, item.node);
      const from = children.some(({ type }) => type === "wildcard_import") && node.field("module_name")?.text;
      if (from) module.stars.push(from);
      if (from) use({ from, names: [] });
      return [];
    }
    case "call":
      visitCall(node, scope, use);
      break;
    case "string":
      module.strings.push({ text: patternOf(node), line: node.line });
      break;
    case "assignment":
    case "augmented_assignment":
      for (const item of node.field("left")?.text === "__all__" ? node.descendants("string") : []) {
        module.advertised.push(patternOf(item));
        use({ from: HERE, names: [patternOf(item)] }, undefined, item);
      }
      break;
  }
  return node.is(OPENS_SCOPE) ? visitScope(node, scope, enclosing, module) : within(children, scope, enclosing);
}

function visitCall(node: SyntaxNode, scope: Scope, use: (chain: NameChain, lookup?: string) => void): void {
  const callee = node.field("function")?.text ?? "";
  const [first, second] = childrenOf(node.field("arguments"));
  if (LOOKS_UP.test(callee) && second) use(chainOf(first, scope), patternOf(second));
  else if (LISTS_MEMBERS.test(callee) && first) use(chainOf(first, scope), keyOf(node));
  else if (/\b(methodcaller|attrgetter)$/.test(callee)) use(UNKNOWN, patternOf(first));
  else if (callee === "globals") use({ from: HERE, names: [] }, keyOf(node));
  else if (callee === "eval") use({ from: HERE, names: [] }, patternOf(first).replace(/[^\w*].*/s, ""));
  else if (callee.endsWith("import_module")) use(chainOf(node, scope));
}

/** The key that is sought in a table of names, as in `table[key]` and `table.get(key)`. */
function keyOf({ parent }: SyntaxNode): string {
  if (parent?.type === "subscript") return patternOf(parent.field("subscript"));
  const isGet = parent?.type === "attribute" && parent.field("attribute")?.text === "get";
  return isGet ? patternOf(childrenOf(parent.parent?.field("arguments"))[0]) : "*";
}

const functionOf = nearest(/^function_definition$/);

function visitScope(node: SyntaxNode, scope: Scope, enclosing: Enclosing | null, module: Module): Visit[] {
  const body = node.field("body");
  const name = node.field("name")?.text;
  if (name && scope.parent && !enclosing) module.nested.push(name);
  if (name === undefined && node.type !== "lambda") {
    return within(node.children, new Scope(scope, declarationsIn(node)), null);
  }
  // Defaults, annotations and base classes are read outside the scope.
  const parameters = childrenOf(node.field("parameters"));
  const outside = [node.field("superclasses"), node.field("return_type")].concat(
    parameters.flatMap((parameter) => [parameter.field("type"), parameter.field("value")]),
  );
  const types = typeParametersOf(node);
  const first = within(
    outside.filter((part) => part !== undefined),
    types.length > 0 ? new Scope(scope, types) : scope,
    enclosing,
  );
  if (!body) return first;

  const around = enclosing?.outer ?? scope;
  const outer = types.length > 0 ? new Scope(around, types) : around;
  if (node.type === "class_definition") {
    const self = enclosing ? extended(enclosing.self, name ?? "") : scope.chainOf(name ?? "");
    const base = basesOf(node, scope)[0] ?? UNKNOWN;
    return [...first, [body, new Scope(outer, declarationsIn(body)), { self, base, outer }]];
  }
  const decorators = node.parent?.type === "decorated_definition" ? node.parent.children : [];
  const isMethod = enclosing && name && !decorators.some(({ text }) => text === "@staticmethod");
  const shared = body
    .descendants("global_statement", "nonlocal_statement")
    .filter((statement) => functionOf(statement) === node)
    .flatMap(childrenOf)
    .map(({ text }) => text);
  const locals: ScopedName[] = [
    ...parametersOf(node, scope, isMethod ? enclosing.self : null),
    ...declarationsIn(body).filter((local) => !shared.includes(local.name)),
    { name: "super()", kind: "value", node, value: () => enclosing?.base ?? UNKNOWN },
  ];
  return [...first, [body, new Scope(outer, locals), null]];
}
