// YAML as people type it. Where it would be read otherwise than it was meant, that is put right or refused.
import {
  type Document,
  isAlias,
  isCollection,
  isPair,
  isScalar,
  Lexer,
  LineCounter,
  type Node,
  type Pair,
  parseDocument,
  visit,
  type YAMLError,
} from "yaml";
import { messageOf, UsageError } from "../core/errors.js";
import { firstLine } from "../core/text.js";

const MAX_DEPTH = 100;
const MAX_ALIASES = 1000;
/** These two hold with every alias written out. */
const MAX_VALUES = 100_000;
const MAX_TEXT_MIB = 16;
/** Signs, spaces and comments count too. The parser keeps some hundred bytes for each. */
const MAX_TOKENS = 10 * MAX_VALUES;
const SHORTEN = "Shorten it: name folders or globs in place of long lists, and use a large anchor less often.";
const PROSE_KEYS = ["title", "prompt", "doubt_points", "review_checks"];
const COMMAND_KEY = /^(checks|oracles|setup|build|start|ready|stop|lint|typecheck)$|command$/;
const QUOTED = /"[^"]*"|'[^']*'/g;
/** Any JSON may stand below these, so a number there is a number. */
const FREE_KEYS = ["metadata", "config_overrides", "cases", "notes"];

const FIX_SYNTAX =
  'Fix the syntax there. Indent with spaces, and quote a value that holds ": " or starts with a symbol.';
const BACKSLASH = "Write a path with / between its folders, or put the text in single quotes.";
/** What comes along when a file is copied from a page, and which the parser's own message does not name. */
const PASTING_FAULTS: readonly (readonly [sign: RegExp, problem: string, hint: string])[] = [
  [/^```/, "this is a Markdown fence", "Remove it, and the one at the end."],
  [/\u00A0/, "this line holds a no-break space", "Type its spaces again."],
  [/^\s*\/[/*]/, "neither JSON nor YAML has comments of this kind", 'Start the comment with "# ", or remove it.'],
];

export interface Yaml {
  document: Document;
  lineAt(offset: number): number;
  /** A fault at this offset, told with the file and the line. */
  fault(offset: number, problem: string, hint: string): UsageError;
  value(): unknown;
}

export function readYaml(text: string, file: string): Yaml {
  refuseLongText(text, file);
  const strict = parsed(text, file);
  const yaml = strict.document.errors.length > 0 ? (withTabsAsSpaces(text, file) ?? strict) : strict;
  const [syntax] = yaml.document.errors;
  if (syntax) throw syntaxFault(yaml, text, syntax);
  refuseLargeValue(yaml);
  checkValues(yaml);
  return yaml;
}

/** Before parsing, which would take all memory. */
function refuseLongText(text: string, file: string): void {
  let tokens = 0;
  for (const _ of new Lexer().lex(text))
    if (++tokens > MAX_TOKENS) throw new UsageError(`${file} has more than ${MAX_VALUES} values or lines`, SHORTEN);
}

/** An anchor is measured once, however often it is used. */
function refuseLargeValue(yaml: Yaml): void {
  const total = { values: 0, characters: 0, aliases: 0 };
  const anchors = new Map<string, { values: number; characters: number; height: number }>();

  /** Adds a node to the total, and gives how deeply it is nested inside. */
  function measure(node: unknown, depth: number): number {
    if (isPair(node)) return Math.max(measure(node.key, depth), measure(node.value, depth));
    const before = { ...total };
    const { anchor } = (node ?? {}) as { anchor?: string };
    // An anchor that holds an alias of itself has no end.
    if (anchor) anchors.set(anchor, { values: Number.POSITIVE_INFINITY, characters: 0, height: 0 });
    const own = { values: 1, characters: isScalar(node) ? (node.source?.length ?? 0) : 0, height: 0 };
    const size = (isAlias(node) && anchors.get(node.source)) || own;
    let { height } = size;
    total.values += size.values;
    total.characters += size.characters;
    total.aliases += Number(isAlias(node));

    const refuse = (what: string): UsageError => yaml.fault(startOf(node), `the file has more than ${what}`, SHORTEN);
    if (depth + height > MAX_DEPTH) throw tooDeep(yaml, startOf(node));
    if (total.aliases > MAX_ALIASES) throw refuse(`${MAX_ALIASES} aliases`);
    if (total.values > MAX_VALUES) throw refuse(`${MAX_VALUES} values, counting each use of an alias`);
    if (total.characters > MAX_TEXT_MIB * 2 ** 20)
      throw refuse(`${MAX_TEXT_MIB} MiB of text, counting each use of an alias`);

    for (const item of isCollection(node) ? node.items : []) height = Math.max(height, 1 + measure(item, depth + 1));
    if (anchor)
      anchors.set(anchor, {
        values: total.values - before.values,
        characters: total.characters - before.characters,
        height,
      });
    return height;
  }
  measure(yaml.document.contents, 0);
}

function syntaxFault(yaml: Yaml, text: string, { code, pos: [offset], message }: YAMLError): UsageError {
  if (code === "RESOURCE_EXHAUSTION") return tooDeep(yaml, offset);
  if (code === "MULTIPLE_DOCS") return yaml.fault(offset, "a second document starts here", 'Remove the "---".');
  const line = text.split("\n")[yaml.lineAt(offset) - 1] ?? "";
  const [, problem = firstLine(message), hint = FIX_SYNTAX] = PASTING_FAULTS.find(([sign]) => sign.test(line)) ?? [];
  return yaml.fault(offset, problem, code === "BAD_DQ_ESCAPE" ? BACKSLASH : hint);
}

function parsed(text: string, file: string): Yaml {
  const lines = new LineCounter();
  // The library compares each key with every other, which takes minutes in a large map.
  const document = parseDocument(text, {
    lineCounter: lines,
    prettyErrors: false,
    merge: true,
    uniqueKeys: false,
    logLevel: "error",
  });
  const lineAt = (offset: number): number => lines.linePos(offset).line;
  return {
    document,
    lineAt,
    fault: (offset, problem, hint) => new UsageError(`${file}:${lineAt(offset)}: ${problem}`, hint),
    value() {
      try {
        return document.toJS({
          // `refuseLargeValue` has measured what the aliases come to.
          maxAliasCount: -1,
          // A key with nothing after it is as good as absent.
          reviver: (key, value) => (value === null && !/^\d*$/.test(String(key)) ? undefined : value),
        }) as unknown;
      } catch (error) {
        throw new UsageError(
          `${file}: ${messageOf(error)}`,
          'Write the value out in place of the alias. A pattern that starts with "*" needs quotes.',
        );
      }
    },
  };
}

/** Null unless the tabs can mean only one thing: no line is indented by spaces alone, and no text is indented itself. */
function withTabsAsSpaces(text: string, file: string): Yaml | null {
  if (!/^\t/m.test(text) || /^ +[^\s#]/m.test(text)) return null;
  const yaml = parsed(
    text.replace(/^\t+/gm, (tabs) => "  ".repeat(tabs.length)),
    file,
  );
  if (yaml.document.errors.length > 0) return null;
  let isClear = true;
  visit(yaml.document, {
    Scalar(_, { type, value }) {
      if (type?.startsWith("BLOCK") && /^ +\S/m.test(String(value))) isClear = false;
    },
  });
  return isClear ? yaml : null;
}

export function startOf(node: unknown): number {
  return (node as Partial<Node> | null)?.range?.[0] ?? 0;
}

function tooDeep(yaml: Yaml, offset: number): UsageError {
  return yaml.fault(offset, `this is nested more than ${MAX_DEPTH} deep`, "Check that it is the file you meant.");
}

/** Refuses what is valid YAML and can hardly be meant, and keeps a number as it was spelt. */
function checkValues(yaml: Yaml): void {
  visit(yaml.document, {
    Map: (_, node) => refuseRepeatedKey(yaml, node.items),
    Scalar(role, node, path) {
      const { type, comment, value, source = "" } = node;
      if (role === "key") return;
      const keys = path.filter(isPair).map(({ key }) => String(key).toLowerCase());
      // In `prompt: Fix issue #12`, the "#12" is hardly meant as a comment.
      if (type === "PLAIN" && /^[^\s#]/.test(comment ?? "") && PROSE_KEYS.includes(keys.join("."))) {
        throw yaml.fault(
          startOf(node),
          `"#${firstLine(comment ?? "", 40)}" would be read as a comment, and cut from the text`,
          'Put the whole text in quotes. If it is a comment, put a space after the "#".',
        );
      }
      const isFree = keys.some((key) => FREE_KEYS.includes(key));
      // A shell would take the words on both sides of it for one.
      if (!isFree && COMMAND_KEY.test(keys.at(-1) ?? "") && String(value).replace(QUOTED, "").includes("\u00A0"))
        throw yaml.fault(startOf(node), "this command holds a no-break space", "Type its spaces again.");
      // Where text is wanted, 3.10 and 007 must not become 3.1 and 7. Where a number is, the schema reads it from text.
      const isRespelt = ["number", "boolean"].includes(typeof value) && String(value) !== source;
      if (isRespelt && !isFree) node.value = source;
    },
  });
}

export function refuseRepeatedKey(yaml: Yaml, pairs: readonly Pair[]): void {
  const seen = new Set<string>();
  for (const { key } of pairs) {
    if (!isScalar(key) || typeof key.value === "symbol") continue;
    const name = String(key.value);
    if (seen.has(name)) throw yaml.fault(startOf(key), `the key "${name}" is there twice`, "Keep one of the two.");
    seen.add(name);
  }
}
