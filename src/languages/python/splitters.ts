import { edited } from "../../core/outline.js";
import { nameOf } from "../../core/paths.js";
import type { DocComments, FileSplitter } from "../file-splitter.js";
import { qualifiedName, sectionSplitter, swapDoctests, tomlSplitter } from "../file-splitter.js";
import { isDocstring } from "../syntax/literals.js";
import { parse } from "../syntax/parse.js";
import { grammar } from "./grammar.js";

const BY_NAME = new Map([
  ["pyproject.toml", tomlSplitter(["tool.pytest", "tool.coverage", "project.entry-points.pytest11"])],
  ["setup.cfg", sectionSplitter(/^\[tool:pytest\][^]*?(?=^\[|(?![^]))/gm)],
  ["tox.ini", sectionSplitter(/^\[pytest\][^]*?(?=^\[|(?![^]))/gm)],
]);

export function splitterOf(path: string): FileSplitter | undefined {
  if (!path.endsWith(".py")) return BY_NAME.get(nameOf(path));
  return { holds: "tests", mix: (code, tests) => mixDoctests(code, tests, path) };
}

async function mixDoctests(code: string, tests: string, path: string): Promise<string> {
  if (!code.includes(">>>") && !tests.includes(">>>")) return code;
  const docsIn = async (text: string): Promise<DocComments> =>
    new Map(
      (await parse(grammar, path, text)).find(/^(module|(function|class)_definition)$/).flatMap((node) => {
        const [first, second] = (node.field("body") ?? node).children;
        // Up to the next statement, so that the text brings its own line break and indentation.
        const end = first && isDocstring(first) ? second?.start : first?.start;
        return first && end !== undefined
          ? [[qualifiedName(node), { start: first.start, end, text: text.slice(first.start, end) }] as const]
          : [];
      }),
    );
  return edited(code, swapDoctests(await docsIn(code), await docsIn(tests), />>>.*(\r?\n[ \t]*[^\s"'].*)*/g));
}
