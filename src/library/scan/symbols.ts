import { credentialsAt } from "../../core/secrets/known.js";
import { hideValues } from "../../core/secrets/redact.js";
import { languageWith, namesOfLanguagesWith } from "../../languages/registry.js";
import type { CodeSymbol } from "../../languages/symbols/symbols.js";
import { commitWorkingTree } from "../../workspaces/starting-point.js";
import { openProject } from "../session/project.js";
import { type Options, withSession } from "../session/session.js";
import { sourceFile, symbolLabel } from "../session/source-file.js";

export interface FileSymbol {
  /** As `propose` takes it. */
  name: string;
  line: number;
  /** Its credentials are hidden, and `propose` does not take it back so. */
  code: string;
}

/** Null where `symbols` can read the file's language. */
export function whyNoSymbols(path: string): string | null {
  if (languageWith("symbols", path)) return null;
  return `A change can be proposed only in ${namesOfLanguagesWith("symbols", "or")}. For this file, submit a task.`;
}

/** What a file defines, as it is now. `path` is relative to the repository's root. */
export function symbols(path: string, options: Options & { repository?: string } = {}): Promise<FileSymbol[]> {
  return withSession(options, async (session) => {
    const project = await openProject(session, options.repository ?? ".");
    const { text, symbolsOf } = await sourceFile(project, (await commitWorkingTree(project.objectStore)).commit, path);
    const credentials = credentialsAt(path, text, session.knownSecretsIn);
    return (await symbolsOf(text)).map((symbol, _, all) => ({
      name: symbolLabel(symbol, all),
      line: symbol.line,
      code: hideValues(withItsIndent(text, symbol), credentials),
    }));
  });
}

function withItsIndent(text: string, { start, end }: CodeSymbol): string {
  const before = text.slice(text.lastIndexOf("\n", start) + 1, start);
  return (before.trim() === "" ? before : "") + text.slice(start, end);
}
