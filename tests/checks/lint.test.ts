import { describe, expect, test } from "vitest";
import { settingsIn } from "../../src/checks/lint/jobs.js";
import { newDiagnostics } from "../../src/checks/lint/rules/compare.js";
import { parseDiagnostics } from "../../src/checks/lint/rules/parse.js";
import { FRAMEWORKS } from "../../src/checks/lint/tools.js";
import { run } from "../../src/index.js";
import { suppressionsIn } from "../../src/languages/syntax/suppressions.js";
import { has, ISOLATIONS } from "../support/needs.js";
import { makeProject, outcome } from "../support/project.js";
import { entry, SHAPES } from "../support/samples.js";
import { languageFor, syntaxOf } from "../support/syntax.js";

const found = ({ verification }, wanted) => verification.findings.filter(({ rule }) => rule === wanted);
const statusOf = ({ verification }, wanted) => verification.checks.find(({ name }) => name === wanted)?.status;

test.each([
  ["a.py:3:8: F401 [*] `os` imported but unused\nFound 1 error.", "a.py", "F401 `os` imported but unused"],
  ["F401 [*] `os` imported but unused\n --> a.py:3:8\n  |\n3 | import os", "a.py", "F401 `os` imported but unused"],
  ["a.py:3: error: Wrong type  [arg-type]\na.py:3: note: See the manual", "a.py", "error: Wrong type [arg-type]"],
  [
    "/p/a.py\n  /p/a.py:3:5 - error: Wrong type (reportArgumentType)",
    "/p/a.py",
    "error: Wrong type (reportArgumentType)",
  ],
  [
    "\n/p/a b.js\n  3:7  error  'x' is unused  no-unused-vars\n\n✖ 1 problem",
    "/p/a b.js",
    "error 'x' is unused no-unused-vars",
  ],
  ["::error title=lint/x/noY,file=a.ts,line=3,endLine=3,col=1,endColumn=9::No y.", "a.ts", "No y. lint/x/noY"],
  ["src/a.ts(3,5): error TS2322: Wrong type.\n  More about it.", "src/a.ts", "error TS2322: Wrong type."],
  ["# shop\nvet: ./a.go:3:2: undefined: x", "./a.go", "undefined: x"],
])("a diagnostic is read from %j", (output, path, message) => {
  expect(parseDiagnostics(output)).toEqual([{ path, line: 3, message }]);
});

describe("a diagnostic", () => {
  const at = (line, code, message = "E711 comparison to None", path = "a.py") => ({ path, line, code, message });

  test.each([
    ["shifts", at(9, "x == None")],
    ["moves to another file", at(1, "  x == None", undefined, "b.py")],
    ["stays on a line that was edited", at(1, "y == None")],
    ["is reworded", at(1, "x == None", "E711 comparison to `None`")],
  ])("is not new if it %s", (_, now) => {
    expect(newDiagnostics([at(1, "x == None")], [now])).toEqual([]);
  });

  test("is new beside an old one of the same wording, and in place of one of another rule", () => {
    const added = at(1, "y == None");
    expect(newDiagnostics([at(1, "x == None")], [added, at(2, "x == None")])).toEqual([added]);
    expect(newDiagnostics([at(1, "y == None", "F821 undefined name")], [added])).toEqual([added]);
  });
});

test.each([
  [
    "python",
    "x = 1  # noqa: E501, F401 since it is long\ny = '# noqa'  # type: ignore[misc]",
    ["noqa: E501, F401", "type: ignore[misc]"],
  ],
  [
    "typescript",
    "// @ts-ignore\nf('// @ts-ignore'); /* eslint-disable-line no-x -- why */\n// never use @ts-ignore",
    ["@ts-ignore", "eslint-disable-line no-x"],
  ],
  ["rust", "#[allow(dead_code)]\n#[derive(Debug)]\nstruct A;", ["#[allow(dead_code)]"]],
])("suppressions are read from %s comments, and not from strings", async (grammar, text, directives) => {
  expect(
    suppressionsIn(await syntaxOf(grammar, text), languageFor(grammar).suppressions).map(({ directive }) => directive),
  ).toEqual(directives);
});

test.each([
  [{ build: "next build", start: "next start" }, true],
  [{ build: "nuxt build", preview: "nuxt preview" }, true],
  [{ start: "ng serve", build: "ng build" }, true],
  [{ build: "tsc -b && vite build" }, true],
  [{ build: "tsup", dev: "tsup --watch" }, false],
  [{ start: "node ." }, false],
])("whether the scripts %j build an application: %s", async (scripts, expected) => {
  const project = { files: ["package.json"], read: async () => JSON.stringify({ scripts }, null, 2) };
  const build = FRAMEWORKS.find(({ name }) => name === "build");
  expect((await settingsIn(project, build, "package.json")) !== null).toBe(expected);
});

describe.runIf(has("ruff") && has("pytest"))("a linter", () => {
  const FILES = {
    "pyproject.toml": '[tool.ruff.lint]\nselect = ["F"]\n',
    "rates.py": "import os\n\n\ndef double(n):\n    return n * 2\n",
    "test_rates.py": "from rates import double\n\n\ndef test_double():\n    assert double(2) == 4\n",
  };
  const project = makeProject(FILES);
  const UNUSED = { "rates.py": ["import os\n", "import sys\nimport os\n"] };
  const REQUIRED = { "cbc.yaml": "policy: { required_checks: lint }\n" };

  test.each(ISOLATIONS)("shows only what is new, and raises the risk (isolation %s)", async (isolation) => {
    const result = await project.judge(UNUSED, { isolation });
    expect(outcome(result)).toBe("VERIFIED new-diagnostic");
    expect(found(result, "new-diagnostic")).toMatchObject([{ path: "rates.py", line: 1, effect: "risk_medium" }]);
    expect(statusOf(result, "lint")).toBe("warned");
  });

  test("falsifies where it is required, under the base's settings", async () => {
    const result = await project.judge({ ...UNUSED, "pyproject.toml": ['"F"', '"E9"'] }, { base: REQUIRED });
    expect(outcome(result)).toMatch(/^FALSIFIED new-diagnostic/);
  });

  test("passes a change that it does not read, where it is required", async () => {
    expect(outcome(await project.judge({ "README.md": "Rates.\n" }, { base: REQUIRED }))).toBe("VERIFIED");
  });

  test("that is broken is listed, or blocks where it is required", async () => {
    const broken = { "pyproject.toml": "[tool.ruff]\nno-such-key = 1\n" };
    const result = await project.judge(UNUSED, { base: broken });
    expect(outcome(result)).toBe("VERIFIED");
    expect(result.verification.not_checked.join()).toContain("What ruff would report");
    expect(outcome(await project.judge(UNUSED, { base: { ...broken, ...REQUIRED } }))).toBe("UNPROVEN setup-failed");
  });

  test("that is broken is not blamed on a change whose files are all new", async () => {
    const base = { "pyproject.toml": "[tool.ruff]\nno-such-key = 1\n" };
    const result = await project.judge({ "scripts/report.py": "print(1)\n" }, { base });
    expect(statusOf(result, "lint")).toBe("skipped");
    expect(found(result, "new-diagnostic")).toEqual([]);
  });

  test("cannot be silenced unseen", async () => {
    const change = { "rates.py": ["import os\n", "import sys  # noqa: F401\nimport os\n"] };
    expect(outcome(await project.judge(change))).toBe("VERIFIED suppression-added");
    const base = { "cbc.yaml": "policy: { max_suppressions: 0 }\n" };
    expect(outcome(await project.judge(change, { base }))).toBe("FALSIFIED suppression-added");
  });

  test("that a task names must pass, and is never a witness", async () => {
    const attempt = (intent, text) => {
      const own = makeProject(FILES);
      const replay_file = own.beside("replay.json", [entry({ "rates.py": text })]);
      const task = { prompt: "Tidy.", workspace: own.root, intent, adapter: "replay", replay_file, retry_budget: 1 };
      return run(own.beside("task.yaml", { ...task, verification: { lint_command: "ruff check ." } }), {
        env: own.env,
      });
    };
    expect(outcome(await attempt("fix", FILES["rates.py"].replace("import os\n", "")))).toBe("UNPROVEN no-witness");
    expect(outcome(await attempt("change", `import sys\n${FILES["rates.py"]}`))).toBe("FALSIFIED new-diagnostic");
  });

  test("is not needed to see that a file which no test loads has stopped parsing", async () => {
    const base = { "pyproject.toml": null, "report.py": "class Report:\n    def show(self):\n        pass\n" };
    const result = await project.judge({ "report.py": "class Report:\n" }, { base });
    expect(result.verification.status).toBe("FALSIFIED");
    expect(result.verification.findings[0]).toMatchObject({ check: "syntax", path: "report.py" });
  });
});

describe("a TypeScript project", () => {
  const project = makeProject(
    {
      ...SHAPES,
      "tsconfig.json":
        '{ "compilerOptions": { "strict": true, "types": [], "lib": ["es5"], "skipLibCheck": true }, "include": ["src"] }\n',
      "src/size.ts": "export interface Size {\n  width: number;\n}\n",
      "src/unit.ts": 'import type { Size } from "./size";\nexport const unit: Size = { width: 1 };\n',
    },
    { runners: true },
  );
  const RETYPED = { "src/size.ts": ["number", "string"] };

  test("has a change of types judged by its type checker, in the files that did not change too", async () => {
    const result = await project.judge(RETYPED);
    expect(outcome(result)).toBe("FALSIFIED new-diagnostic");
    expect(result.verification.findings[0]).toMatchObject({ path: "src/unit.ts", line: 2 });
  });

  test("is told when no type checker read a change of types", async () => {
    const result = await project.judge(RETYPED, {
      base: { "tsconfig.json": ['"src"', '"src/other.ts"'], "src/other.ts": "export {};\n" },
    });
    expect(result.verification.not_checked.join()).toContain("src/size.ts: only types changed");
  });

  test("is falsified by a syntax error, and not by syntax that only our grammar does not know", async () => {
    const base = { "tsconfig.json": null };
    const broken = await project.judge({ "src/unit.ts": ["1 }", "1"] }, { base });
    expect(broken.verification.findings[0]).toMatchObject({
      effect: "falsifies",
      check: "syntax",
      path: "src/unit.ts",
    });
    const recent = "export interface Size<in out T = number> {\n  width: T;\n}\n";
    expect(await syntaxOf("typescript", recent).then((root) => root.tree.hasError)).toBe(true);
    expect(outcome(await project.judge({ "src/size.ts": recent }, { base }))).toBe("VERIFIED");
  });
});
