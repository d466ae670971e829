import type { Definition, Span } from "../../core/behaviour/outline.js";
import type { Constants } from "../../core/behaviour/palette.js";
import { unique } from "../../core/collections.js";
import { unescaped } from "../escapes.js";
import { descendants, lineOf, type Node } from "../syntax.js";

const UNSEEN = /comment$|^(string_start|string_end|line_continuation|[,;"'()])$/;
const TEXTS = /^(string_content|string_fragment|regex_pattern|.*string_literal|raw_string|heredoc_body)$/;
const NAMES = [
  "identifier",
  "property_identifier",
  "private_property_identifier",
  "shorthand_property_identifier",
  "shorthand_property_identifier_pattern",
  "type_identifier",
];
const MAX_CONSTANT_CHARS = 40;

export function isDocstring(node: Node): boolean {
  return (
    node.type === "expression_statement" &&
    node.namedChildCount === 1 &&
    node.firstNamedChild?.type === "string" &&
    node.parent?.type !== "program" &&
    node.parent?.type !== "statement_block"
  );
}

/** A node's syntax, without comments, layout or the choice of quotes. */
export function fingerprintOf(node: Node): string {
  const { type } = node;
  if (type === "string_start") return node.text.replace(/["']/g, "");
  if (UNSEEN.test(type) || isDocstring(node)) return "";
  if (node.childCount === 0 || TEXTS.test(type)) return `${node.text} `;
  const inner = node.children.map((child) => (child ? fingerprintOf(child) : "")).join("");
  if (type === "parenthesized_expression" && !inner.includes("?.")) return inner;
  // The commas and brackets that were dropped make a tuple of Python's `x,` and `d[x,]`, and a hole in `[x, , y]`.
  const isSpelledOut = hasHole(node) || (type === "subscript" && /,\s*\]$/.test(node.text));
  return `${/tuple|_list$|^arguments$/.test(type) ? type : ""}(${inner}${isSpelledOut ? node.text : ""})`;
}

function hasHole({ type, children }: Node): boolean {
  return (
    type.startsWith("array") &&
    children.some((child, at) => child?.type === "," && /^[,[]$/.test(children[at - 1]?.type ?? ""))
  );
}

export function spanOf(node: Node): Span {
  return [lineOf(node), node.endPosition.row + 1];
}

function constantsIn(node: Node): Constants {
  const numbers = descendants(node, "integer", "float", "number").map(({ text }) => Number(text.replace(/_|n$/g, "")));
  const texts = descendants(node, "string", "template_string", "regex_pattern")
    .filter(({ parent }) => !parent || !isDocstring(parent))
    .flatMap((literal) => {
      if (literal.type === "regex_pattern") return piecesOfPattern(literal.text);
      if (literal.type === "template_string") return descendants(literal, "string_fragment").map(({ text }) => text);
      if (/^r/i.test(literal.text)) return piecesOfPattern(literal.text.replace(/^\w+["']+|["']+$/g, ""));
      const contents = descendants(literal, "string_content");
      return contents.length > 0
        ? contents.map(({ text }) => unescaped(text))
        : [unescaped(literal.text.replace(/^\w*["']|["']$/g, ""))];
    });
  return {
    numbers: unique(numbers.filter(Number.isFinite)),
    strings: unique(texts.filter((text) => text !== "" && text.length <= MAX_CONSTANT_CHARS)),
  };
}

/** The words and marks that a regular expression looks for. */
function piecesOfPattern(pattern: string): string[] {
  const marks = [...pattern.matchAll(/\\(\W)|([^\w\\()[\]{}|?*+^$])/g)].map(
    ([, escaped, plain]) => escaped ?? plain ?? "",
  );
  return [...(pattern.replace(/\\\w/g, " ").match(/\w+/g) ?? []), ...marks];
}

/** A definition of this node, with what `known` says of it. */
export function define(node: Node, known: Pick<Definition, "name" | "kind"> & Partial<Definition>): Definition {
  const constants = constantsIn(node);
  return {
    isPublic: false,
    fingerprint: fingerprintOf(node),
    uses: new Set([...descendants(node, ...NAMES).map(({ text }) => text), ...constants.strings]),
    constants,
    span: spanOf(node),
    parameters: null,
    returns: null,
    members: [],
    bases: [],
    fields: new Map(),
    alias: null,
    choices: [],
    ...known,
  };
}

/** One definition a name. Of several, the last gives the signature, and each adds its code. */
export function merged(definitions: readonly Definition[]): Map<string, Definition> {
  const all = new Map<string, Definition>();
  for (const later of definitions) {
    const earlier = all.get(later.name);
    if (!earlier) all.set(later.name, later);
    else {
      const isAddition =
        earlier.kind !== "type" && (later.kind === "value" || later.kind === "type" || later.kind === "import");
      all.set(later.name, {
        ...(isAddition ? earlier : later),
        isPublic: earlier.isPublic || later.isPublic,
        fingerprint: earlier.fingerprint + later.fingerprint,
        uses: new Set([...earlier.uses, ...later.uses]),
        constants: {
          numbers: [...earlier.constants.numbers, ...later.constants.numbers],
          strings: [...earlier.constants.strings, ...later.constants.strings],
        },
      });
    }
  }
  return all;
}

/** What a field starts as, roughly: enough to see that a list became a set. */
export function kindOfStart(node: Node | null): string {
  if (!node || !/^(list|array|dictionary|object|set|call|new_expression)/.test(node.type)) return "";
  return /call|new/.test(node.type) ? (node.firstNamedChild?.text ?? "") : node.type.replace("_comprehension", "");
}
