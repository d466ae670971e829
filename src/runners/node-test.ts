import { kindOf } from "../core/file-kind.js";
import { nameOf } from "../core/paths.js";
import { javascriptRunner } from "./javascript.js";
import type { Runner } from "./runner.js";

const MAX_TESTS_READ = 12;

export const nodeTest: Runner = javascriptRunner({
  name: "node:test",
  isLight: true,
  recognises: (words) => words.includes("--test") && words.some((word) => /^(node|tsx)$/.test(nameOf(word))),

  async detect(project) {
    const tests = project.files.filter((path) => kindOf(path) === "test" && /\.[cm]?js$/.test(path));
    const texts = await Promise.all(tests.slice(0, MAX_TESTS_READ).map((path) => project.read(path)));
    return texts.some((text) => /["']node:test["']/.test(text ?? "")) ? [{ command: "node --test", cwd: "" }] : [];
  },
});
