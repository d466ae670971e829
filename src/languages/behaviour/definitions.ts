import type { Constants, LineRange, OutlinedDefinition } from "../../core/behaviour/outline.js";
import { groupBy, unique } from "../../core/collections.js";
import { fingerprintOf } from "../syntax/fingerprint.js";
import { isDocstring, partsOfString, unescaped } from "../syntax/literals.js";
import type { SyntaxNode } from "../syntax/node.js";

const NAMES = [
  "identifier",
  "property_identifier",
  "private_property_identifier",
  "shorthand_property_identifier",
  "shorthand_property_identifier_pattern",
  "type_identifier",
];
const MAX_CONSTANT_CHARS = 40;

export function spanOf(node: SyntaxNode): LineRange {
  return [node.line, node.endLine];
}

function constantsIn(node: SyntaxNode): Constants {
  const numbers = node.descendants("integer", "float", "number").map(({ text }) => Number(text.replace(/_|n$/g, "")));
  const texts = node
    .descendants("string", "template_string", "regex_pattern")
    .filter(({ parent }) => !parent || !isDocstring(parent))
    .flatMap((literal) => {
      if (literal.type === "regex_pattern") return piecesOfPattern(literal.text);
      if (literal.type === "template_string") return literal.descendants("string_fragment").map(({ text }) => text);
      if (/^r/i.test(literal.text)) return piecesOfPattern(partsOfString(literal.text).body);
      const contents = literal.descendants("string_content");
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
export function define(
  node: SyntaxNode,
  known: Pick<OutlinedDefinition, "name" | "kind"> & Partial<OutlinedDefinition>,
): OutlinedDefinition {
  const constants = constantsIn(node);
  return {
    isPublic: false,
    fingerprint: fingerprintOf(node),
    uses: new Set([...node.descendants(...NAMES).map(({ text }) => text), ...constants.strings]),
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
export function merged(definitions: readonly OutlinedDefinition[]): Map<string, OutlinedDefinition> {
  const isAddition = ({ kind }: OutlinedDefinition): boolean =>
    kind === "value" || kind === "type" || kind === "import";
  const namesakes = [...groupBy(definitions, ({ name }) => name)];
  return new Map(
    namesakes.map(([name, all]) => [
      name,
      {
        ...all.reduce((earlier, later) => (earlier.kind !== "type" && isAddition(later) ? earlier : later)),
        isPublic: all.some(({ isPublic }) => isPublic),
        fingerprint: all.map(({ fingerprint }) => fingerprint).join(" "),
        uses: new Set(all.flatMap(({ uses }) => [...uses])),
        constants: {
          numbers: all.flatMap(({ constants }) => constants.numbers),
          strings: all.flatMap(({ constants }) => constants.strings),
        },
      },
    ]),
  );
}

/** What a field starts as, roughly: enough to see that a list became a set. */
export function kindOfStart(node: SyntaxNode | undefined): string {
  if (!node || !/^(list|array|dictionary|object|set|call|new_expression)/.test(node.type)) return "";
  return /call|new/.test(node.type) ? (node.children[0]?.text ?? "") : node.type.replace("_comprehension", "");
}
