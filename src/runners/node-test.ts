import { nameOf } from "../core/paths.js";
import { javascriptRunner } from "./javascript.js";
import { someTestMatches } from "./package-scripts.js";
import type { Runner } from "./runner.js";

export const nodeTest: Runner = javascriptRunner({
  name: "node:test",
  isLight: true,
  recognises: (words) => words.includes("--test") && words.some((word) => /^(node|tsx)$/.test(nameOf(word))),
  detect: async (project) =>
    (await someTestMatches(project, "", /\.[cm]?js$/, /["']node:test["']/))
      ? [{ command: "node --test", cwd: "" }]
      : [],
});
