import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { thresholdsFrom } from "../../src/config/zones-config.js";
import { churnOf } from "../../src/core/map/churn.js";
import { holdsOn, protectedBy } from "../../src/core/map/protection.js";
import { riskOf } from "../../src/core/verdict/risk.js";
import { DEFAULT_THRESHOLDS, rate, Zone } from "../../src/core/verdict/zone.js";
import { deadFunctions, factsOf } from "../../src/scan/file-facts.js";

const rated = (complexity, coverage, commits) => rate({ complexity, coverage, commits }, DEFAULT_THRESHOLDS);

describe("a zone", () => {
  test.each([
    [[10, 80, 6], "GREEN", "complexity 10 ≤ 10, coverage 80% ≥ 80%, commits 6 ≤ 6"],
    [[11, 79.9, 6], "YELLOW", "complexity 11 > 10, coverage 79.9% < 80%"],
    [[50, 50, 12], "YELLOW", "complexity 50 > 10, coverage 50% < 80%, commits 12 > 6"],
    [[21, 49, 0], "RED", "complexity 21 > 20, coverage 49% < 50%"],
    [[21, null, 13], "RED", "complexity 21 > 20, commits 13 > 12"],
    [[51, 100, 0], "RED", "complexity 51 > 50"],
    [[null, 100, 0], "YELLOW", "complexity unknown"],
    [[1, null, 0], "YELLOW", "coverage unknown"],
    [[1, 100, null], "YELLOW", "history unknown"],
  ])("for %j is %s", (measures, zone, rule) => {
    expect(rated(...measures)).toMatchObject({ zone, rule });
  });

  test("never improves as a file gets worse", () => {
    const rank = (...measures) => Zone.options.indexOf(rated(...measures).zone);
    const { counterexample } = fc.check(
      fc.property(fc.nat(60), fc.nat(100), fc.nat(20), fc.nat(30), (ways, share, commits, more) =>
        [rank(ways + more, share, commits), rank(ways, share - more, commits), rank(ways, share, commits + more)].every(
          (worse) => worse >= rank(ways, share, commits),
        ),
      ),
      { numRuns: 2000 },
    );
    expect(counterexample).toBeNull();
  });

  test("comes with what would move the file up", () => {
    expect(rated(21, 49, 0).to_improve).toBe("bring its complexity down to 20, or cover 50% of its lines");
    expect(rated(60, 10, 0).to_improve).toBe("bring its complexity down to 20");
    expect(rated(11, 70, 0).to_improve).toBe("bring its complexity down to 10, and cover 80% of its lines");
  });

  test("has thresholds that a repository sets, but cannot loosen against the operator", () => {
    const thresholds = thresholdsFrom(
      { green_coverage: 90, red_commits: 5 },
      { green_coverage: 60, red_commits: 9, green_complexity: 15 },
    );
    expect(thresholds).toMatchObject({ green_coverage: 90, red_commits: 5, green_complexity: 15 });
  });

  test.each([
    ["GREEN", ["low", "low", "low"]],
    ["YELLOW", ["low", "high", "medium"]],
    ["RED", ["high", "high", "high"]],
  ])("%s sets the risk of a refactor, a delete and a fix, under the file's old name", (zone, levels) => {
    const policy = { protected_paths: [], large_diff_lines: 400 };
    const change = { path: "src/new.py", old_path: "src/old.py", status: "renamed", lines: 1 };
    const level = (intent) =>
      riskOf({ intent, policy }, [change], { status: "VERIFIED", findings: [] }, [
        { path: "src/old.py", zone, rule: "" },
      ]).level;
    expect(["refactor", "delete", "fix"].map(level)).toEqual(levels);
  });
});

describe("protection", () => {
  const policy = { protected_paths: ["billing"] };

  test("covers CI, migrations, secrets and what the policy names", () => {
    const guarded = [
      ".github/workflows/a.yml",
      "cbc.yaml",
      "app/migrations/0001.py",
      "db/migrate/1.rb",
      ".env.production",
      "tls/a.pem",
      "billing/a.py",
    ];
    const free = [".env.example", "tests/fixtures/a.pem", "docs/migrations/v2.md", "src/secrets.py", "src/migrate.py"];
    expect([...guarded, ...free].filter(protectedBy(policy))).toEqual(guarded);
  });

  test.each([
    [["billing/tax.py"], 1],
    [["app/migrations/*.py"], 1],
    [["**/*.sql"], 1],
    [["app/**"], 0],
    [[], 0],
  ])("holds a task that may change %j only if it aims there", (allowed_files, holds) => {
    const files = ["app/a.py", "app/migrations/1.sql"];
    expect(holdsOn({ policy, allowed_files, allow_protected: false }, files, [])).toHaveLength(holds);
  });
});

test("churn follows renames, tells a reused name from the old file, and ignores a sweep", () => {
  const sweep = Array.from({ length: 60 }, (_, index) => [index === 0 ? "c" : `f${index}`]);
  const newestFirst = [[["a"]], [["c"]], sweep, [["c", "b"]], [["b"]], [["b", "a"]], [["a"]], [["c"]]];
  expect(Object.fromEntries(churnOf(newestFirst))).toEqual({ a: 1, c: 5 });
});

test.each([
  [
    "a.py",
    "def f(a):\n    def g():\n        return 1 if a else 2\n    if a and b:\n        pass\n    elif c:\n        return [x for x in a if x]\n",
    6,
  ],
  [
    "a.ts",
    "const f = (a?: T) => {\n  try { for (const x of a ?? []) switch (x) { case 1: case 2: default: } } catch {}\n};",
    6,
  ],
  [
    "a.go",
    "package a\nfunc f(a int) {\n\tfor a > 0 && b {\n\t\tswitch a {\n\t\tcase 1:\n\t\tdefault:\n\t\t}\n\t}\n}\n",
    4,
  ],
  [
    "a.rs",
    "fn f(a: i32) {\n    if a > 0 || b { match a { 1 => (), _ => () } }\n    let g = || if a { 1 } else { 2 };\n}\n",
    5,
  ],
  ["A.java", "class A { int f(int a) { switch (a) { case 1: return a > 0 && b ? 1 : 2; default: return 0; } } }", 4],
])("the worst function of %s is found, and an inner one counts apart", async (path, text, complexity) => {
  expect(await factsOf(path, Buffer.from(text), true)).toMatchObject({ complexity, worst: { name: "f" } });
});

test("a function is likely dead if only its definition and an export list name it", async () => {
  const texts = {
    "a.py":
      "def dead(): pass\ndef called(): pass\ndef configured(): pass\n@app.route('/')\ndef home(): pass\nclass V(View):\n    def get(self): pass\n",
    "b.py": "called()\n",
    "c.js": "function stale() {}\nconst used = () => 1;\nused();\nrun({ onDone() {} });\nmodule.exports = { stale };\n",
    "jobs.yaml": "run: a.configured\n",
  };
  const facts = new Map();
  for (const [path, text] of Object.entries(texts)) facts.set(path, await factsOf(path, Buffer.from(text), true));
  expect(deadFunctions(facts).map(({ name }) => name)).toEqual(["dead", "stale"]);
});
