import { nameOf } from "../../core/paths.js";
import { keySplitter } from "../file-splitter.js";
import type { Language } from "../language.js";
import { commentDirectives } from "../syntax/suppressions.js";
import { INSTALLED_PARSERS } from "../syntax-check.js";
import { behaviour } from "./behaviour/dialect.js";
import { edits } from "./edits.js";
import { grammar, TYPESCRIPT } from "./grammar.js";
import { mutants } from "./mutants.js";
import { outline } from "./outline.js";
import { references } from "./references/index.js";
import { CLASS } from "./references/names.js";
import { watcher } from "./watcher.js";

const PACKAGE_KEYS = ["scripts", "jest", "mocha", "vitest", "ava", "babel", "c8", "nyc"];
const manifestSplitter = keySplitter(PACKAGE_KEYS, JSON.parse, (table) => JSON.stringify(table, null, 2));

export const javascript: Language = {
  ...grammar,
  names: ["JavaScript", "TypeScript"],
  interpreter: { command: "node", programs: /node|tsx|bun|deno/ },
  typedFiles: TYPESCRIPT,
  syntaxCheck: INSTALLED_PARSERS,
  suppressions: commentDirectives(
    /@ts-(?:ignore|nocheck|expect-error)|biome-ignore[\w-]*(?: [\w/]+)?/,
    /(?:eslint|oxlint)-disable[\w-]*(?:[ ,]+[\w@][\w@/-]*)*/,
    /(?:istanbul|c8|v8) ignore|node:coverage (?:ignore|disable)/,
  ),
  hasUnseenCallers: ({ tokens, previousCode, parent, ancestors }) =>
    [tokens[0], previousCode].some((near) => near?.type === "decorator") ||
    !parent?.is(/^(program|export_statement|variable_declarator|class_body|assignment_expression)$/) ||
    (parent.type === "assignment_expression" && !/^(module\.)?exports\./.test(parent.text)) ||
    (parent.type === "export_statement" && parent.tokens[1]?.type === "default") ||
    ancestors.some((holder) => holder.is(CLASS) && holder.tokens.some(({ type }) => type === "class_heritage")),
  framework: {
    modules:
      /^(node:)?assert(\/strict)?$|^(node:test|vitest|@vitest\/\w+|chai|expect|mocha|jest|@jest\/globals)$|expect-global|matchers-object/,
    globals:
      /^((globalThis|global|window)\.)?(expect|jest|vi|chai|__vitest_\w+)$|^(globalThis|global|window)\.(it|test|describe|assert)$/,
    lookups: /^(require|import|Symbol\.for|createRequire\(.*\)|.*\.(getBuiltinModule|getPrototypeOf))$/,
    tables: /^\(?(globalThis|global|require\.cache)\b/,
    setters: /^(Object\.(assign|definePropert(y|ies)|setPrototypeOf)|Reflect\.(set|defineProperty))$/,
  },
  symbols: {
    exportList: /^\uFEFF?(?:module\.exports\s*=|export)\s*\{[^{}]*\}(?!\s*from\b)/gm,
    exportLine: /^(?:module\.)?exports\.([\w$]+) = \1;?\r?\n/gm,
    bareExports: /^(?:module\.exports = |export )\{[\w\s,$]*\};?\r?$|^(?:module\.)?exports\.([\w$]+) = \1;?\r?$/gm,
  },
  splitterOf: (path) => (nameOf(path) === "package.json" ? manifestSplitter : undefined),
  outline,
  edits,
  watcher,
  mutants,
  references,
  behaviour,
};
