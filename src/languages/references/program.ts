import { memoised } from "../../core/memoised.js";
import { BUILT_IN, emptyModule, type Module, OWN_EXPORTS, type Program } from "../../core/references.js";
import { languageOf, languagesWith, languageWith } from "../registry.js";
import { parse } from "../syntax/parse.js";
import type { ReferenceReader, Sources } from "./reader.js";

/** The modules among some files. Each is parsed when it is first asked for. */
export function programOf(sources: Sources): Program {
  const rules = languagesWith("references").map(({ references }) => references);
  const locators = new Map(rules.map((reader) => [reader, reader.locator(sources)]));
  const rulesOf = (file: string): ReferenceReader | undefined => languageOf(file)?.references;
  return {
    rules,
    rulesOf,
    module: memoised(async (file: string): Promise<Module | null> => {
      const language = languageWith("references", file);
      const text = language && (await sources.read(file));
      if (!language || text === null) return language?.references.isPackage?.(file) ? emptyModule(null) : null;
      const root = await parse(language, file, text);
      const module = language.references.read(root);
      return root.tree.hasError ? { ...module, isOpen: true, hasSyntaxError: true } : module;
    }),
    locate: memoised(async (importer: string, specifier: string): Promise<string | null> => {
      const reader = rulesOf(importer);
      if (!reader || specifier === BUILT_IN.from) return null;
      return specifier === OWN_EXPORTS.from ? importer : (locators.get(reader)?.(importer, specifier) ?? null);
    }),
  };
}
