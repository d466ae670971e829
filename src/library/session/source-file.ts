// A file whose functions, classes and methods `propose` can edit.

import { isUtf8 } from "node:buffer";
import { UsageError } from "../../core/errors.js";
import { nameOf } from "../../core/paths.js";
import { listed } from "../../core/text.js";
import type { LanguageWith } from "../../languages/language.js";
import { languageWith, namesOfLanguagesWith } from "../../languages/registry.js";
import { type CodeSymbol, symbolsIn } from "../../languages/symbols/symbols.js";
import { parse } from "../../languages/syntax/parse.js";
import type { OpenProject } from "./project.js";

export interface SourceFile {
  language: LanguageWith<"symbols">;
  encoding: "utf8" | "latin1";
  text: string;
  symbolsOf(source: string): Promise<CodeSymbol[]>;
}

/** A symbol's name, with its line where another has that name too. */
export function symbolLabel(symbol: CodeSymbol, all: readonly CodeSymbol[]): string {
  const isShared = all.some((other) => other !== symbol && other.name === symbol.name);
  return isShared ? `${symbol.name}@${symbol.line}` : symbol.name;
}

export async function sourceFile(
  { repository, objectStore }: OpenProject,
  commit: string,
  path: string,
): Promise<SourceFile> {
  const files = await repository.files(commit);
  if (!files.includes(path)) {
    const namesakes = files.filter((file) => nameOf(file) === nameOf(path));
    throw new UsageError(
      `${path} is not a file of this repository`,
      namesakes.length > 0 ? `Did you mean ${listed(namesakes)}?` : "Give the path of a file that git does not ignore.",
    );
  }
  const language = languageWith("symbols", path);
  if (!language)
    throw new UsageError(
      `${path} is not ${namesOfLanguagesWith("symbols", "or")}`,
      "Edit it yourself, and run `cbc verify`.",
    );

  const bytes = await objectStore.git.bytes("cat-file", "blob", `${commit}:${path}`);
  // Latin-1 gives back every byte, whatever the encoding really is.
  const encoding = isUtf8(bytes) ? "utf8" : "latin1";
  const text = bytes.toString(encoding);
  const symbolsOf = (source: string): Promise<CodeSymbol[]> => parse(language, path, source).then(symbolsIn);
  return { language, encoding, text, symbolsOf };
}
