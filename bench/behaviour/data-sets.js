// Each data set as programs: `correct`, a renamed `copy` of it, a `test` of its examples, and `buggy` where that passes them.
import assert from "node:assert";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { runInNewContext } from "node:vm";
import { transformSync } from "esbuild";

const packOf = (octopack, language) =>
  join(octopack, "evaluation/create/humaneval-x/data", language, "data/humanevalpack.jsonl");

function python(name, path) {
  const script = fileURLToPath(new URL("python_programs.py", import.meta.url));
  return {
    programs: JSON.parse(execFileSync("python3", [script, name, path], { maxBuffer: 2 ** 26 })),
    extension: ".py",
    check: "python3 -m unittest discover",
    suite: (tests) => ({
      "test_examples.py": `import unittest\n\n\nclass Examples(unittest.TestCase):\n${tests.join("\n")}`,
    }),
  };
}

function passes(source) {
  try {
    const globals = {
      console: { assert: (fact) => assert.ok(fact), log() {} },
      require: createRequire(import.meta.url),
    };
    runInNewContext(source, globals, { timeout: 2000 });
    return true;
  } catch {
    return false;
  }
}

function javascript(file) {
  const rows = readFileSync(file, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const programs = rows.map(
    ({ task_id, declaration, canonical_solution, buggy_solution, example_test, entry_point }) => {
      const name = `task_${task_id.split("/")[1]}`;
      const moduleOf = (body) => `${declaration}${body}\nmodule.exports = { ${entry_point} };\n`;
      const [isSound, isMissed] = [canonical_solution, buggy_solution].map((body) =>
        passes(`${declaration}${body}\n${example_test}`),
      );
      const examples = isSound ? example_test : "";
      return {
        name,
        correct: moduleOf(canonical_solution),
        copy: transformSync(moduleOf(canonical_solution), { minifyIdentifiers: true }).code,
        buggy: isSound && isMissed ? moduleOf(buggy_solution) : null,
        test: `test("${name}", () => {\nconst { ${entry_point} } = require("./${name}.js");\n${examples}\n});\n`,
      };
    },
  );
  const header =
    'const { test } = require("node:test");\nconsole.assert = (fact) => require("node:assert").ok(fact);\n';
  return {
    programs,
    extension: ".js",
    check: "node --test",
    suite: (tests) => ({ "examples.test.js": header + tests.join("") }),
  };
}

export const DATA_SETS = {
  quixbugs: ({ quixbugs }) => quixbugs && python("quixbugs", quixbugs),
  "humanevalpack-python": ({ octopack }) => octopack && python("humanevalpack", packOf(octopack, "python")),
  "humanevalpack-javascript": ({ octopack }) => octopack && javascript(packOf(octopack, "js")),
};
