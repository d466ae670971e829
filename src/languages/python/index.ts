import { join } from "node:path";
import { HELPERS } from "../../system/installation.js";
import type { Language } from "../language.js";
import { commentDirectives } from "../syntax/suppressions.js";
import { behaviour } from "./behaviour/dialect.js";
import { edits } from "./edits.js";
import { grammar } from "./grammar.js";
import { mutants } from "./mutants.js";
import { outline } from "./outline.js";
import { references } from "./references/index.js";
import { isRegistered } from "./references/module.js";
import { splitterOf } from "./splitters.js";
import { watcher } from "./watcher.js";

export const python: Language = {
  ...grammar,
  names: ["Python"],
  interpreter: { command: "python3", programs: /python/ },
  typedFiles: /\.pyi$/,
  syntaxCheck: {
    command: ["python3", "-I", "-S", join(HELPERS, "python/cbc_parse.py")],
    // It forgives wrong indentation.
    isGrammarLenient: true,
    recentSyntax: ["type_alias_statement", "type_parameter", "except_group_clause", "match_statement", "interpolation"],
  },
  suppressions: commentDirectives(
    /(?:(?:ruff|flake8): ?)?noqa\b(?::\s*[A-Z]+\d*(?:[, ]+[A-Z]+\d+)*)?/,
    /(?:type|pyright|ty|pyrefly): ?ignore\b(?:\[[^\][]*\])?/,
    /mypy: ?(?:ignore-errors|disable-error-code\S*)|pylint: ?(?:disable\S*|skip-file)/,
    /pragma:? ?no ?cover|nosec\b/,
  ),
  hasUnseenCallers: (node) =>
    isRegistered(node) ||
    node.ancestors.some((holder) => holder.type === "class_definition" && holder.field("superclasses")),
  framework: {
    modules: /^(_?pytest|unittest(?!\.mock)|pluggy|doctest)(\.\w+)*$/,
    lookups: /^(__import__|getattr|vars|.*\.(import_module|modules\.get))$/,
    tables: /^\(?sys\.modules\b/,
    setters: /^(setattr|delattr)$/,
  },
  symbols: { exportList: /^\uFEFF?__all__\s*=\s*[[(][^\])=]*[\])]/gm },
  splitterOf,
  outline,
  edits,
  watcher,
  mutants,
  references,
  behaviour,
};
