// The baseline: reads and parses each listed file with the scan's own grammars, and does nothing with the tree.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { extname } from "node:path";
import { Language, Parser } from "web-tree-sitter";

const GRAMMARS = {
  py: "python",
  pyi: "python",
  ts: "typescript",
  mts: "typescript",
  cts: "typescript",
  tsx: "tsx",
  go: "go",
  rs: "rust",
  java: "java",
};

await Parser.init();
const parsers = new Map();
for (const path of JSON.parse(readFileSync(process.argv[2], "utf8"))) {
  const grammar = GRAMMARS[extname(path).slice(1)] ?? "javascript";
  if (!parsers.has(grammar)) {
    const file = createRequire(import.meta.url).resolve(`@vscode/tree-sitter-wasm/wasm/tree-sitter-${grammar}.wasm`);
    parsers.set(grammar, new Parser().setLanguage(await Language.load(file)));
  }
  parsers.get(grammar).parse(readFileSync(path, "utf8")).delete();
}
