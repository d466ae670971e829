// What a Python function accepts, and how a name is used where it stands.

import type { Call, NameChain, Signature, Use } from "../../../core/references.js";
import { childrenOf, enclosing, fromParent, type SyntaxNode } from "../../syntax/node.js";

const CATCHES_ABSENCE = /^except\s*:|\b(Import|ModuleNotFound|Name|Attribute|Type)Error\b/;
const ASKS_ENVIRONMENT = /version|platform|hasattr|TYPE_CHECKING|\bPY_?\d/i;

/** Any other decorator may supply or swallow arguments. */
const KEEPS_SIGNATURE =
  /^@(\w+\.)*(icontract\.\w+|deal\.\w+|require|ensure|lru_cache|cache|staticmethod|classmethod|contextmanager)\b/;
const RECORD_DECORATOR = /^@(\w+\.)?(dataclass|define|frozen)\b/;
const RECORD_BASE = /^(\w+\.)?(NamedTuple|BaseModel)$/;

const functionOf = enclosing(/^(function_definition|lambda)$/);
const annotationOf = enclosing(/^type$/);
const isGuarded = fromParent<boolean>((node, above) => above || guards(node));

function guards(node: SyntaxNode): boolean {
  switch (node.type) {
    case "try_statement":
      return node.children.some(
        (clause) => clause.type === "except_clause" && CATCHES_ABSENCE.test(clause.text.split("\n", 1)[0] ?? ""),
      );
    case "with_statement":
      return CATCHES_ABSENCE.test(node.children[0]?.text ?? "");
    case "if_statement":
      return ASKS_ENVIRONMENT.test(node.field("condition")?.text ?? "");
    default:
      return false;
  }
}

export function contextOf(node: SyntaxNode, chain: NameChain): Partial<Use> {
  const isLocal = node.type.endsWith("identifier") && node.text !== chain.names.at(-1);
  return {
    role: roleOf(node) ?? (isLocal ? "local" : undefined),
    isGuarded: isGuarded(node),
    isInFunction: functionOf(node) !== undefined,
    call:
      !isLocal && node.role === "function" && !mayPassReceiver(node)
        ? callOf(node.parent?.field("arguments"))
        : undefined,
  };
}

function roleOf(node: SyntaxNode): Use["role"] {
  if (node.type.startsWith("import_")) return "import";
  if (node.role === "left" && node.parent?.type === "assignment") return "write";
  return annotationOf(node) ? "type" : undefined;
}

/** As in `Base.method(self)`. */
function mayPassReceiver(callee: SyntaxNode): boolean {
  const holder = callee.field("object");
  const name = holder?.type === "identifier" ? holder : holder?.field("attribute");
  return /^(_*[A-Z]|cls$|__class__$)/.test(name?.text ?? "");
}

const itemsOf = (list: SyntaxNode | undefined): SyntaxNode[] =>
  childrenOf(list).filter(({ type }) => type !== "line_continuation");

function callOf(list: SyntaxNode | undefined): Call | undefined {
  const given = itemsOf(list);
  if (list?.type !== "argument_list" || given.some(({ type }) => type.endsWith("splat"))) return undefined;
  const keywords = given.flatMap((one) => (one.type === "keyword_argument" ? (one.field("name")?.text ?? []) : []));
  return { positions: given.length - keywords.length, keywords };
}

export function signatureOf(node: SyntaxNode): Signature | undefined {
  const decorators = decoratorsOf(node);
  if (!decorators.every((text) => KEEPS_SIGNATURE.test(text))) return undefined;
  const isMethod = holderOf(node)?.type === "class_definition" && !decorators.includes("@staticmethod");
  const signature: Signature = { parameters: [], takesMorePositions: false, takesMoreKeywords: false };
  let passedBy: "either" | "keyword" = "either";
  for (const parameter of itemsOf(node.field("parameters"))) {
    if (parameter.startsWith("/")) for (const earlier of signature.parameters) earlier.passedBy = "position";
    else if (parameter.startsWith("**")) signature.takesMoreKeywords = true;
    else if (parameter.startsWith("*")) {
      signature.takesMorePositions = parameter.type !== "keyword_separator";
      passedBy = "keyword";
    } else {
      const name = parameter.firstDescendant("identifier")?.text ?? "";
      signature.parameters.push({ name, isRequired: !parameter.field("value"), passedBy });
    }
  }
  if (isMethod && signature.parameters[0]?.passedBy !== "keyword") signature.parameters.shift();
  return signature;
}

/** Of a dataclass or the like, unless it may inherit fields. */
export function recordSignatureOf(node: SyntaxNode): Signature | undefined {
  const [decorators, bases] = [decoratorsOf(node), itemsOf(node.field("superclasses")).map(({ text }) => text)];
  const isRecord =
    decorators.every((text) => RECORD_DECORATOR.test(text)) && bases.every((one) => RECORD_BASE.test(one));
  if (!isRecord || decorators.length + bases.length === 0) return undefined;
  const fields = childrenOf(node.field("body"))
    .flatMap((statement) => statement.children[0] ?? [])
    .filter((one) => one.type === "assignment" && /^(?!.*\b(ClassVar|KW_ONLY)\b)./.test(one.field("type")?.text ?? ""));
  return {
    parameters: fields.map((field) => {
      const name = field.field("left")?.text ?? "";
      return { name, isRequired: !field.field("right") && !name.startsWith("_"), passedBy: "either" };
    }),
    takesMorePositions: false,
    takesMoreKeywords: bases.some((base) => base.endsWith("BaseModel")),
  };
}

function decoratorsOf({ parent }: SyntaxNode): string[] {
  const decorators = parent?.type === "decorated_definition" ? parent.children.slice(0, -1) : [];
  return decorators.map(({ text }) => text.trim());
}

const holderOf = enclosing(/^(function|class)_definition$/);
