import { isTypesOnly } from "../../core/file-kind.js";
import { memoised, withLazy } from "../../core/memoised.js";
import type { Assertion, Declaration, Outline, SideStatement, TestSource } from "../../core/outline.js";
import type { LanguageWith } from "../language.js";
import { LANGUAGES, languageOf } from "../registry.js";
import { fingerprintOf } from "../syntax/fingerprint.js";
import { literalNodes, literalOf } from "../syntax/literals.js";
import { enclosing, type SyntaxNode } from "../syntax/node.js";
import { parse } from "../syntax/parse.js";
import { fragmentOf, operandOf } from "./fragments.js";
import type { FoundTest, OutlineReader } from "./reader.js";

/** Larger files are generated, and are not read. */
const MAX_SOURCE_CHARS = 1_000_000;

export interface Source extends Outline {
  language: LanguageWith<"outline" | "edits">;
  root: SyntaxNode;
  /** The top-level nodes of a shipped file that are tests. */
  inlineTests: ReadonlySet<SyntaxNode>;
  /** The whole file as one test, for a script that is run as one. */
  asScript(): TestSource;
}

/** Several commits of one judging have the same text at a path, and so the same tree. */
const outlines = new WeakMap<SyntaxNode, Source>();

/** Null for a file that we cannot read: another language, or too large. */
export async function readSource(path: string, text: string, language = languageOf(path)): Promise<Source | null> {
  const found = language ?? LANGUAGES.find(({ interpreter }) => interpreter?.shebang?.test(text));
  if (!found?.outline || !found.edits || text.length > MAX_SOURCE_CHARS) return null;
  const root = await parse(found, path, text);
  const source = outlines.get(root) ?? outlineOf(path, found as Source["language"], root);
  outlines.set(root, source);
  return source;
}

/** Each part is worked out when it is first read: most readers want one or two, and the tests should not wait for the rest. */
function outlineOf(path: string, language: Source["language"], root: SyntaxNode): Source {
  const reader = language.outline;
  const inlineTests = new Set(reader.inlineTests?.(root).flat());
  const found = memoised(() => reader.tests(root));
  const isLeftOut = (node: SyntaxNode): boolean => inlineTests.has(node) || reader.isErased?.(node) === true;
  const asScript = (): TestSource => ({
    ...fragmentOf([root]),
    path,
    titles: [],
    inverted: false,
    assertions: assertionsIn([root], reader),
  });
  return withLazy(
    { path, language, root, inlineTests, text: root.tree.text, asScript },
    {
      runtimeShape: () => (holdsOnlyTypes(path, root, reader) ? "" : fingerprintOf(root, isLeftOut)),
      declarations: () => declarationsIn(root, reader, inlineTests),
      imports: () => reader.imports(root),
      statements: () => statementsIn(root, reader, found()),
      tests: () => found().map((test) => testOf(path, test, reader)),
      literals: () => (inlineTests.size > 0 ? [...inlineTests] : [root]).flatMap(literalNodes).map(literalOf),
    },
  );
}

function holdsOnlyTypes(path: string, root: SyntaxNode, reader: OutlineReader): boolean {
  // TypeScript drops an import whose names are used only as types.
  const isGone = (node: SyntaxNode): boolean =>
    reader.isErased?.(node) === true || node.children[0]?.type === "import_clause";
  return isTypesOnly(path) || root.children.every(isGone);
}

function testOf(path: string, { nodes, name, body, ...test }: FoundTest, reader: OutlineReader): TestSource {
  return {
    path,
    ...fragmentOf(nodes, name),
    ...test,
    assertions: assertionsIn(nodes, reader),
    handles: body && { nameEnd: name.end, body: body.span },
  };
}

function assertionsIn(nodes: readonly SyntaxNode[], reader: OutlineReader): Assertion[] {
  return nodes
    .flatMap((node) => node.walk())
    .flatMap((node): Assertion[] => {
      const found = node.isNamed ? reader.assertion(node) : null;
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

function declarationsIn(root: SyntaxNode, reader: OutlineReader, skipped: ReadonlySet<SyntaxNode>): Declaration[] {
  return root
    .walk((node) => holdsCode(node, reader) || skipped.has(node))
    .filter((node) => !skipped.has(node))
    .flatMap((node) =>
      reader.declared(node).map((name) => ({
        name: name.text,
        ...fragmentOf([node], name),
        isMember: node.is(/^method_/) || ownerOf(node) !== undefined,
      })),
    );
}

/** The statements that stand beside the tests, at any depth of suites. */
function statementsIn(root: SyntaxNode, reader: OutlineReader, tests: readonly FoundTest[]): SideStatement[] {
  const testNodes = new Set(tests.flatMap(({ nodes }) => nodes));
  const holders = new Set([root]);
  for (const test of testNodes)
    for (let node = test.parent; node && !holders.has(node); node = node.parent) holders.add(node);
  const blocks = root
    .walk((node) => testNodes.has(node) || !holders.has(node))
    .filter(
      (node) =>
        node === root || (holders.has(node) && node.is(/^(block|statement_block|declaration_list|class_body)$/)),
    );
  return blocks
    .flatMap((block) => block.children)
    .filter((node) => !holders.has(node) && !testNodes.has(node))
    .flatMap((node) => reader.unitsOf?.(node) ?? [[node]])
    .map((nodes) => ({
      ...fragmentOf(nodes),
      declares: nodes
        .flatMap((node) => node.walk((inner) => holdsCode(inner, reader)))
        .flatMap((inner) => reader.declared(inner).map(({ text }) => text)),
    }));
}

function holdsCode(node: SyntaxNode, { bodies }: OutlineReader): boolean {
  return bodies ? node.is(bodies) : node.isA("function");
}
