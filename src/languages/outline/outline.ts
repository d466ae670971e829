import { isTypesOnly } from "../../core/file-kind.js";
import { type Assertion, type Declaration, type Outline, type Statement, type TestSource } from "../../core/outline.js";
import { go } from "../go/outline.js";
import { javascript } from "../javascript/outline.js";
import { python } from "../python/outline.js";
import { rust, testItems, withAttributes } from "../rust/outline.js";
import { shell } from "../shell/outline.js";
import { fingerprintOf } from "../syntax/fingerprint.js";
import { literalNodes, literalOf } from "../syntax/literals.js";
import { enclosing, SyntaxNode } from "../syntax/node.js";
import { parse } from "../syntax/parse.js";
import { type Grammar, grammarOf } from "../syntax.js";
import { fragmentOf, operandOf } from "./fragments.js";
import type { FoundTest, OutlineReader } from "./reader.js";

export type Language = "python" | "javascript" | "go" | "rust" | "shell";

const LANGUAGES: Partial<Record<Grammar, Language>> = {
  python: "python",
  javascript: "javascript",
  typescript: "javascript",
  tsx: "javascript",
  go: "go",
  rust: "rust",
  bash: "shell",
};
const DIALECTS: Record<Language, OutlineReader> = { python, javascript, go, rust, shell };

/** Larger files are generated, and are not read. */
const MAX_SOURCE_CHARS = 1_000_000;

export interface Source extends Outline {
  language: Language;
  root: SyntaxNode;
  /** The whole file as one test, for a script that is run as one. */
  asScript(): TestSource;
}

export function languageOf(path: string): Language | null {
  const grammar = grammarOf(path);
  return (grammar && LANGUAGES[grammar]) ?? null;
}

/** Null for a file that we cannot read: another language, or too large. */
export async function readSource(path: string, text: string): Promise<Source | null> {
  const grammar = grammarOf(path) ?? (/^#!.*\b(ba|da)?sh\b/.test(text) ? "bash" : null);
  const language = grammar && LANGUAGES[grammar];
  if (!grammar || !language || text.length > MAX_SOURCE_CHARS) return null;
  return outlineOf(path, language, await parse(grammar, text, path));
}

function outlineOf(path: string, language: Language, root: SyntaxNode): Source {
  const dialect = DIALECTS[language];
  const found = dialect.tests(root);
  const inlineTests = new Set(language === "rust" ? testItems(root).flat() : []);
  return {
    path,
    language,
    root,
    text: root.tree.text,
    runtimeShape: holdsOnlyTypes(path, root, dialect)
      ? ""
      : fingerprintOf(root, (node) => inlineTests.has(node) || dialect.isErased?.(node) === true),
    declarations: declarationsIn(root, dialect, inlineTests),
    imports: dialect.imports(root),
    statements: statementsIn(root, dialect, found),
    tests: found.map((test) => testOf(path, test, dialect)),
    literals: (inlineTests.size > 0 ? [...inlineTests] : [root]).flatMap(literalNodes).map(literalOf),
    asScript: () => ({
      ...fragmentOf([root]),
      path,
      titles: [],
      inverted: false,
      assertions: assertionsIn([root], dialect),
    }),
  };
}

function holdsOnlyTypes(path: string, root: SyntaxNode, dialect: OutlineReader): boolean {
  // TypeScript drops an import whose names are used only as types.
  const isGone = (node: SyntaxNode): boolean =>
    dialect.isErased?.(node) === true || node.children[0]?.type === "import_clause";
  return isTypesOnly(path) || root.children.every(isGone);
}

function testOf(path: string, { nodes, name, body, ...test }: FoundTest, dialect: OutlineReader): TestSource {
  return {
    path,
    ...fragmentOf(nodes, name),
    ...test,
    assertions: assertionsIn(nodes, dialect),
    handles: body && { nameEnd: name.end, body: body.span },
  };
}

function assertionsIn(nodes: readonly SyntaxNode[], dialect: OutlineReader): Assertion[] {
  return nodes
    .flatMap((node) => node.walk())
    .flatMap((node): Assertion[] => {
      const found = node.isNamed ? dialect.assertion(node) : null;
      if (!found) return [];
      const { own = [node] } = found;
      const text = own
        .map((part) => part.text)
        .join(" ")
        .replace(/\s+/g, " ");
      const assertion = { text, ...fragmentOf(own), ...node.span };
      if (!found.sides) return [assertion];
      const [left, right] = [operandOf(found.sides[0], 0), operandOf(found.sides[1], 1)];
      const isReversed = (left.isConstant && !right.isConstant) || /^(expected|want)\w*$/.test(left.shape);
      const [actual, expected] = isReversed ? [right, left] : [left, right];
      return [{ equality: { actual, expected, negated: found.negated === true }, ...assertion }];
    });
}

const ownerOf = enclosing(/^(class_(definition|body)|impl_item|(struct|enum)_item|struct_type)$/);

function declarationsIn(root: SyntaxNode, dialect: OutlineReader, skipped: ReadonlySet<SyntaxNode>): Declaration[] {
  return root
    .walk((node) => node.is(dialect.functions) || skipped.has(node))
    .filter((node) => !skipped.has(node))
    .flatMap((node) =>
      dialect.declared(node).map((name) => ({
        name: name.text,
        ...fragmentOf([node], name),
        isMember: node.is(/^method_/) || ownerOf(node) !== undefined,
      })),
    );
}

/** The statements that stand beside the tests, at any depth of suites. */
function statementsIn(root: SyntaxNode, dialect: OutlineReader, tests: readonly FoundTest[]): Statement[] {
  const testNodes = new Set(tests.flatMap(({ nodes }) => nodes));
  const holders = new Set([root]);
  for (const test of testNodes)
    for (let node = test.parent; node && !holders.has(node); node = node.parent) holders.add(node);
  const blocks = root
    .walk((node) => testNodes.has(node) || !holders.has(node))
    .filter((node) => node === root || (holders.has(node) && node.is(/^(block|statement_block|declaration_list)$/)));
  return blocks
    .flatMap((block) => block.children)
    .filter((node) => !holders.has(node) && !testNodes.has(node) && !node.is(/^(attribute_item|package_clause)$/))
    .flatMap((node) =>
      node.type === "import_declaration" && node.find(/^import_spec_list$/).length > 0
        ? node.find(/^import_spec$/)
        : [node],
    )
    .map((node) => ({
      ...fragmentOf(withAttributes(node)),
      declares: node
        .walk((inner) => inner.is(dialect.functions))
        .flatMap((inner) => dialect.declared(inner).map(({ text }) => text)),
    }));
}
