import { isBuiltin } from "node:module";
import { jsonIn } from "../../../core/json.js";
import { folderOf, nameOf } from "../../../core/paths.js";
import type { DependencyRules } from "../../references/reader.js";

/** `@/lib`, `~/lib`, `#lib` and `virtual:lib` are for a bundler or a runtime to resolve. */
const PACKAGE = /^(@\w[\w.-]*\/)?\w[\w.-]*(?=\/|$)/;

export const dependencies: DependencyRules = {
  packageOf: (specifier) => (isBuiltin(specifier) ? null : (PACKAGE.exec(specifier)?.[0] ?? null)),
  scopeOf: (path) => (nameOf(path) === "package.json" ? folderOf(path) : null),
  declaredIn: (text) =>
    Object.entries(jsonIn(text.trim()) ?? {}).flatMap(([key, value]) =>
      /dependencies$|^engines$/i.test(key) ? Object.keys(value ?? {}) : [],
    ),
  provides: (declared, imported) =>
    declared === imported || declared === `@types/${imported.replace(/^@(.*)\//, "$1__")}`,
};
