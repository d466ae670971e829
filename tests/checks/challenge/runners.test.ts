// Under each runner, a builder's first fix is too narrow, a challenge test shows it, and its second fix is right.
// Every check names only the project's own tests.
import { expect, test } from "vitest";
import { approve, events, solve } from "../../../src/index.js";
import { has, isThorough } from "../../support/needs.js";
import { makeProject, writeFiles } from "../../support/project.js";
import { entry } from "../../support/samples.js";

/** `clamp` keeps a number between 0 and 10. Each stage is the body of that function, in C's syntax. */
const BODIES = { base: "n", narrow: "n > 10 ? 10 : n", right: "n > 10 ? 10 : n < 0 ? 0 : n" };
const CASES = { low: [-3, 0], inside: [4, 4] };

const javascript = (check, header, equals) => {
  const cases = (all) =>
    `${header}\nconst { clamp, guessed } = require("../clamp.js");\n` +
    Object.entries(all)
      .map(([name, [given, wanted]]) => `test("${name}", () => { ${equals(`clamp(${given})`, wanted)}; });\n`)
      .join("");
  const suffix = header.startsWith("import") ? "mjs" : "js";
  return {
    check,
    files: { "package.json": JSON.stringify({ scripts: { test: check } }) },
    code: (stage) => ({ "clamp.js": `exports.clamp = (n) => ${BODIES[stage]};\n` }),
    own: (all) => ({ [`test/clamp.test.${suffix}`]: cases(all) }),
    challenge: {
      [`test/challenge.test.${suffix}`]: `${cases(CASES)}test("guess", () => { ${equals("guessed(1)", 1)}; });\n`,
    },
    command: "npm test",
  };
};
const withExpect = (actual, wanted) => `expect(${actual}).toBe(${wanted})`;

const python = (all, names = "clamp") =>
  `from clamp import ${names}\n${Object.entries(all)
    .map(([name, [given, wanted]]) => `\n\ndef test_${name}():\n    assert clamp(${given}) == ${wanted}\n`)
    .join("")}`;

const go = (all, imports = '"testing"') =>
  `package clamp\n\nimport (\n\t${imports}\n)\n${Object.entries(all)
    .map(
      ([name, [given, wanted]]) =>
        `\nfunc Test_${name}(t *testing.T) {\n\tif got := Clamp(${given}); got != ${wanted} {\n\t\tt.Errorf("got %d, want ${wanted}", got)\n\t}\n}\n`,
    )
    .join("")}`;

const rust = (all, names = "clamp") =>
  `use clamp::{${names}};\n${Object.entries(all)
    .map(([name, [given, wanted]]) => `\n#[test]\nfn ${name}() {\n    assert_eq!(clamp(${given}), ${wanted});\n}\n`)
    .join("")}`;

const PROJECTS = {
  pytest: {
    command: "python -m pytest -q tests/test_clamp.py -k old",
    code: (stage) => ({
      "clamp.py": `def clamp(n):\n    return ${{ base: "n", narrow: "min(n, 10)", right: "max(0, min(n, 10))" }[stage]}\n`,
    }),
    own: (all) => ({ "tests/test_clamp.py": python(all) }),
    challenge: {
      "tests/challenge_helpers.py": "ONE = 1\n",
      "tests/test_challenge.py": `import challenge_helpers\n${python(CASES, "clamp, guessed")}\n\ndef test_guess():\n    assert guessed(1) == 1\n`,
    },
  },
  Vitest: javascript("vitest run test/clamp.test.mjs", 'import { expect, test } from "vitest";', withExpect),
  Jest: javascript("jest test/clamp.test.js", "", withExpect),
  "node:test": javascript(
    "node --test test/clamp.test.js",
    'const assert = require("node:assert");\nconst { test } = require("node:test");',
    (actual, wanted) => `assert.strictEqual(${actual}, ${wanted})`,
  ),
  Go: {
    needs: "go",
    command: "go test -run old .",
    files: { "go.mod": "module example.invalid/clamp\n\ngo 1.21\n" },
    code: (stage) => ({
      "clamp.go": `package clamp\n\nfunc Clamp(n int) int {\n\treturn ${{ base: "n", narrow: "min(n, 10)", right: "max(0, min(n, 10))" }[stage]}\n}\n`,
    }),
    own: (all) => ({ "clamp_test.go": go(all) }),
    challenge: {
      "challenge_test.go": `${go(CASES, '"fmt"\n\t"testing"')}\nfunc Test_guess(t *testing.T) {\n\tif fmt.Sprint(guessed(1)) != "1" {\n\t\tt.Fail()\n\t}\n}\n`,
    },
  },
  Cargo: {
    needs: "cargo",
    command: "cargo test --offline --test clamp",
    files: {
      "Cargo.toml": '[package]\nname = "clamp"\nversion = "0.1.0"\nedition = "2021"\n',
      ".gitignore": "target\nCargo.lock\n",
    },
    code: (stage) => ({
      "src/lib.rs": `pub fn clamp(n: i32) -> i32 {\n    ${{ base: "n", narrow: "n.min(10)", right: "n.min(10).max(0)" }[stage]}\n}\n`,
    }),
    own: (all) => ({ "tests/clamp.rs": rust(all) }),
    challenge: {
      "tests/challenge.rs": `${rust(CASES, "clamp, guessed")}\n#[test]\nfn guess() {\n    assert_eq!(guessed(1), 1);\n}\n`,
    },
  },
};

for (const [runner, { needs, command, files, code, own, challenge }] of Object.entries(PROJECTS))
  test.runIf((isThorough || ["pytest", "Vitest"].includes(runner)) && (!needs || has(needs)))(
    `under ${runner}, a challenge test sends a narrow fix back`,
    async () => {
      const project = makeProject({ ...files, ...code("base"), ...own({ old: [5, 5] }) }, { runners: true });
      const written = `${project.outside}/challenge`;
      writeFiles(written, challenge);
      const result = await solve("clamp() must keep its result between 0 and 10: for 12 it gives 12", {
        ...project.options,
        checks: [command],
        intent: "change",
        // Runs that take turns share one workspace, and so one build cache.
        isolation: needs ? "off" : "auto",
        reviewer: "none",
        challenger: "scripted",
        config: project.beside("config.yaml", {
          agents: { scripted: { program: "command", command: `cp -R ${written}/. .`, expose: [written] } },
        }),
        replayFile: project.beside("replay.json", [entry(code("narrow")), entry(code("right"))]),
      });

      const all = await events(0, project.options);
      const ofType = (wanted) => all.filter(({ type }) => type === wanted);
      expect(ofType("verdict_reached").map(({ verification }) => verification.status)).toEqual([
        "VERIFIED",
        "VERIFIED",
      ]);
      expect(ofType("challenge_run").map(({ findings }) => findings)).toMatchObject([
        [{ rule: "challenge-fails", test: expect.stringContaining("low"), detail: expect.stringMatching(/-3[^]*-3/) }],
        [],
      ]);
      expect(result.challenge).toMatchObject({
        tests: expect.toSatisfy(
          (tests) =>
            tests
              .map(({ kind }) => kind)
              .sort()
              .join() === "goal,keep",
        ),
        dropped: [
          { name: expect.stringContaining("guess"), reason: expect.stringContaining("guesses the name guessed") },
        ],
        keepable: 2,
      });
      const runs = ofType("check_finished").filter(({ purpose }) => purpose.startsWith("the challenger's"));
      expect(Math.max(...runs.map(({ tests }) => (tests?.passed ?? 0) + (tests?.failed ?? 0)))).toBeLessThan(4);

      // What is left of a file without its guess must still compile, and only Go refuses an unused import.
      if (runner !== "Go") return;
      const { delivery } = await approve(result.run_id, { ...project.options, keepTests: true });
      expect(project.git("show", `${delivery.branch}:challenge_test.go`).match(/Test_\w+|fmt/g)).toEqual([
        "Test_low",
        "Test_inside",
      ]);
    },
  );
