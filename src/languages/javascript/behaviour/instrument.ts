// Text is only ever inserted within a line, so the numbers of the lines stay true.

import { type Located, MAIN_CODE, MODULE_CODE, type ModuleOutline } from "../../../core/behaviour/outline.js";
import type { SyntaxNode } from "../../syntax/node.js";
import { parse } from "../../syntax/parse.js";
import { grammar } from "../grammar.js";
import { hasKeyword, methodsOf } from "./classes.js";
import { bindingsIn, statementsIn } from "./outline.js";

type Insertion = readonly [at: number, text: string];

/** What opens at one place goes in the order given, after what closes there. */
function inserted(text: string, openings: readonly Insertion[], closings: readonly Insertion[]): string {
  const all = [...closings.toReversed(), ...openings].sort(([a], [b]) => a - b);
  return (
    all.map(([at, added], index) => text.slice(all[index - 1]?.[0] ?? 0, at) + added).join("") +
    text.slice(all.at(-1)?.[0] ?? 0)
  );
}

export async function exposed({ path, definitions }: ModuleOutline, text: string, isWatched: boolean): Promise<string> {
  const probed = isWatched ? withLineProbes(await parse(grammar, path, text)) : text;
  const locals = [...definitions.values()].filter(
    ({ name, kind }) =>
      kind !== "type" &&
      kind !== "import" &&
      /^[\w$]+$/.test(name) &&
      ![MODULE_CODE, MAIN_CODE, "default"].includes(name),
  );
  const getters = locals.map(
    ({ name }) =>
      `${JSON.stringify(name)}: () => ${RESERVED.test(name) ? "undefined" : `typeof ${name} === "undefined" ? undefined : ${name}`}`,
  );
  return `${probed}\n;__cbc.expose(${JSON.stringify(path)}, { ${getters.join(", ")} });\n`;
}

function withLineProbes(root: SyntaxNode): string {
  const { path, text } = root.tree;
  const openings: Insertion[] = [];
  const closings: Insertion[] = [];
  for (const node of statementsIn(root)) {
    const probe = `__cbc.hit(${JSON.stringify(path)}, ${node.line})`;
    // A block around each `else if` would nest a long chain deeper than the engine's parser can follow.
    const condition = node.type === "if_statement" && node.parent?.type === "else_clause" && node.field("condition");
    if (condition) {
      openings.push([condition.start + 1, `${probe}, `]);
      continue;
    }
    const isListed = /^(statement_block|switch_)/.test(node.parent?.type ?? "");
    const [open, close] = isListed
      ? [`;${probe};`, ""]
      : node.parent?.isA("function")
        ? [`(${probe}, `, ")"]
        : [`{${probe};`, "}"];
    openings.push([node.start, open]);
    closings.push([node.end, close]);
  }
  return inserted(text, openings, closings);
}

/** A property may have these names, but a variable may not. */
const RESERVED =
  /^(delete|new|in|for|if|do|try|catch|finally|class|function|import|export|return|switch|throw|with|while|var|void|typeof|extends|case|enum|const|let|static|yield|await)$/;

export async function recording(path: string, text: string, definitions: readonly Located[]): Promise<string> {
  const names = new Set(definitions.map(({ definition }) => definition.name));
  const root = await parse(grammar, path, text);
  const openings: Insertion[] = [];
  const closings: Insertion[] = [];
  // A test runner may give its tests other globals, but it hands `process` on.
  const note = (name: string, member: string | null, receiver: string, args: string): string =>
    `globalThis.process?.cbcRecord?.(${JSON.stringify(path)}, ${JSON.stringify(name)}, ${JSON.stringify(member)}, ${receiver}, ${args})`;
  const watch = (code: SyntaxNode, name: string, member: string | null): void => {
    const body = code.field("body");
    const receiver = member === null ? "null" : "this";
    if (code.type === "arrow_function") {
      openings.push([code.start, `((call) => (...args) => (${note(name, member, receiver, "args")}, call(...args)))(`]);
      closings.push([code.end, ")"]);
    } else if (body) {
      // A derived class has no `this` until it has called its base's constructor.
      const start =
        member === "constructor" ? body.children.find((statement) => statement.text.startsWith("super(")) : undefined;
      openings.push([start?.end ?? body.start + 1, `;${note(name, member, receiver, "arguments")};`]);
    }
  };
  for (const { name, node } of bindingsIn(root)) {
    if (node.isA("function") && names.has(name)) watch(node, name, null);
    for (const method of node.type.includes("class") ? methodsOf(node) : []) {
      if (!hasKeyword(method.whole, "static")) watch(method.code, name, method.name);
      else if (names.has(`${name}.${method.name}`)) watch(method.code, `${name}.${method.name}`, null);
    }
  }
  return inserted(text, openings, closings).replace(/^(#!.*\n)?/, "$1// @ts-nocheck\n");
}
