// The deletion or rewriting of one function, class or method.
import { reportOf } from "../../agents/report.js";
import { UsageError } from "../../core/errors.js";
import type { Agent } from "../../core/ports/agent.js";
import { HIDDEN } from "../../core/secrets/values.js";
import { listed } from "../../core/text.js";
import { withNewCode, withoutSymbol } from "../../languages/symbols/edits.js";
import type { CodeSymbol } from "../../languages/symbols/symbols.js";
import type { SymbolEdit } from "../contract/order.js";
import type { OpenProject } from "../session/project.js";
import { sourceFile, symbolLabel } from "../session/source-file.js";

export const SYMBOL_EDIT_AGENT = "symbol edit";

const MAX_CANDIDATES = 30;

/** It makes the edit on the run's base, and claims nothing: the checks decide. */
export function symbolEditAgent(project: OpenProject, edit: SymbolEdit): Agent {
  const { repository } = project;
  return async ({ contract: { base, title } }) => {
    const { content } = await edited(project, base, edit);
    const { tree } = await repository.revision(await repository.edit(base, [{ path: edit.path, content }]));
    return { report: reportOf("finished", title), transcript: "", tree };
  };
}

/** The symbol's full name, and its file after the edit. */
export async function edited(
  project: OpenProject,
  commit: string,
  { path, symbol: wanted, newCode }: SymbolEdit,
): Promise<{ name: string; content: Buffer }> {
  const { language, encoding, text, symbolsOf } = await sourceFile(project, commit, path);
  const symbol = chosen(await symbolsOf(text), path, wanted);
  const result =
    newCode === null ? withoutSymbol(language, text, symbol) : await withNewCode(language, path, text, symbol, newCode);
  if (newCode !== null && !(await symbolsOf(result)).some(({ name }) => name === symbol.name)) {
    throw new UsageError(
      `the new code does not define ${symbol.name}`,
      "Give the whole definition, under the same name.",
    );
  }
  if (result.split(HIDDEN).length > text.split(HIDDEN).length)
    throw new UsageError(
      `the new code has ${HIDDEN} where a credential was hidden`,
      "Read the credential from the environment, or edit the file yourself and run `cbc verify`.",
    );
  const content = Buffer.from(result, encoding);
  if (content.toString(encoding) !== result)
    throw new UsageError(`${path} is not UTF-8, and cannot hold the new code's characters`, "Write them as escapes.");
  return { name: symbol.name, content };
}

function chosen(symbols: readonly CodeSymbol[], path: string, wanted: string): CodeSymbol {
  const [name, line] = wanted.split("@");
  const placed = symbols.filter((symbol) => line === undefined || symbol.line === Number(line));
  const exact = placed.filter((symbol) => symbol.name === name);
  const [match, ...others] = exact.length > 0 ? exact : placed.filter((symbol) => symbol.name.endsWith(`.${name}`));
  if (match && others.length === 0) return match;

  const spelt = (symbol: CodeSymbol): string => symbolLabel(symbol, symbols);
  if (match)
    throw new UsageError(
      `"${wanted}" is ambiguous in ${path}`,
      `Name one of: ${[match, ...others].map(spelt).join(", ")}.`,
    );
  const isNear = (symbol: CodeSymbol): number =>
    Number(symbol.name.toLowerCase().includes(name?.toLowerCase().slice(0, 4) ?? ""));
  const candidates = symbols.toSorted((a, b) => isNear(b) - isNear(a)).map(spelt);
  throw new UsageError(
    `${path} has no function, class or method "${wanted}"`,
    candidates.length > 0 ? `It has: ${listed(candidates, MAX_CANDIDATES)}.` : "It defines none at all.",
  );
}
