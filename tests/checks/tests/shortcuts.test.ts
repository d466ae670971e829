// The ways in which a verdict comes sooner, and that none of them changes it.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { withFailuresOf } from "../../../src/checks/tests/rules/flakiness.js";
import { failuresToConfirm, likelyToFail } from "../../../src/checks/tests/rules/likely-failures.js";
import { solve, verify } from "../../../src/index.js";
import { onlyGainsTests } from "../../../src/languages/outline/added-tests.js";
import { readSource } from "../../../src/languages/outline/outline.js";
import { canIsolate, has, ISOLATIONS, isThorough } from "../../support/needs.js";
import { makeProject, outcome } from "../../support/project.js";
import { SHAPES } from "../../support/samples.js";
import { CHECK, shellProject } from "../../support/shell-project.js";

afterEach(() => vi.useRealTimers());

/** The result, and the purpose of each run of a check that went to its end. */
async function traced(judge) {
  const purposes = [];
  const onEvent = ({ type, purpose, status }) =>
    type === "check_finished" && status !== "skipped" && purposes.push(purpose);
  return { result: await judge({ onEvent }), purposes };
}

/** In place of a clock: each cached run now says that it took this long. */
function pretendSlow({ env }, seconds = 60) {
  const work = join(env.CBC_HOME, "work");
  for (const path of readdirSync(work, { recursive: true }).filter((own) => /baselines\/.*json$/.test(own)))
    writeFileSync(
      join(work, path),
      readFileSync(join(work, path), "utf8").replace(/"seconds":[\d.]+/, `"seconds":${seconds}`),
    );
}

describe("the tests that run first", () => {
  const result = (name, title = "works") => ({
    id: `${name} ${title}`,
    file: `${name}.test.js`,
    titles: [title],
    status: name === "red" ? "failed" : "passed",
  });
  const first = (tests, leads, share) =>
    likelyToFail(
      { tests, seconds: 0 },
      { recorded: [], changed: [], namingFunctions: [], namingFiles: [], code: "", ...leads },
      share,
    );

  test.each([
    ["the surest lead first", { recorded: [result("c")], changed: ["src/a.js"] }, 0.5, ["c", "a"]],
    [
      "a function's name before a file's",
      { namingFunctions: ["b.test.js"], namingFiles: ["a.test.js"] },
      0.5,
      ["b", "a"],
    ],
    ["none that would be too much of the suite", { changed: ["src/large.js", "src/a.js"] }, 0.5, ["a"]],
    ["none that fails already", { changed: ["src/red.js"] }, 0.5, []],
    ["all that pass, for a whole run", { changed: ["b.js"] }, 1, ["b", "a", "c", ...Array(6).fill("large")]],
    ["only as many as fit", { namingFiles: ["a.test.js", "b.test.js"] }, 0.1, ["a"]],
  ])("%s", (_, leads, share, expected) => {
    const tests = ["a", "b", "c", "red", ...Array(6).fill("large")].map((name) => result(name));
    expect(first(tests, leads, share).map(({ file }) => file)).toEqual(expected.map((name) => `${name}.test.js`));
  });

  test("a name that shares rare words with the change moves ahead, and the rest keep their order", () => {
    const titles = ["opens", "test_total", "closes", "total of HTTP headers", "test_total_with_discounts"];
    const tests = titles.map((title) => result("cart", title));
    const ordered = first(tests, { changed: ["cart.js"], code: "applyDiscount return total" }, 1);
    expect(ordered.map((test) => test.titles[0])).toEqual([titles[4], titles[1], titles[3], "opens", "closes"]);
  });

  test("such a name overtakes any file but one that is named after the change", () => {
    const tests = [result("page", "opens"), result("orders", "discounts"), result("cart", "sums")];
    const ordered = first(tests, { changed: ["cart.js"], namingFiles: ["page.test.js"], code: "applyDiscount" }, 1);
    expect(ordered.map((test) => test.titles[0])).toEqual(["sums", "discounts", "opens"]);
  });

  test("in a part of the suite, it also overtakes the other tests of that file", () => {
    const tests = [result("orders", "TestMin"), result("cart", "sums"), ...Array(4).fill(result("page", "opens"))];
    const ordered = first(tests, { changed: ["cart.js"], code: "_min" }, 0.5);
    expect(ordered.map((test) => test.titles[0])).toEqual(["TestMin", "sums"]);
  });

  test("of a file that is too large, those whose names point to the change", () => {
    const tests = ["opens", "closes", "discounted", "rounds", "sums", "prints"].map((title) => result("cart", title));
    const taken = first(tests, { changed: ["cart.js"], code: "applyDiscount" }, 0.5);
    expect(taken.map((test) => test.titles[0])).toEqual(["discounted"]);
  });

  test("of two slow files with the same lead, the one with the likeliest test gets the room", () => {
    const timed = (name, titles) => titles.map((title) => ({ ...result(name, title), seconds: 1 }));
    const tests = [
      ...timed("orders", ["total once", "total twice", "total thrice", "closes"]),
      ...timed("cart", ["discounted total", ...Array(15).fill("opens")]),
    ];
    const leads = { namingFunctions: ["orders.test.js", "cart.test.js"], code: "applyDiscount total" };
    expect(first(tests, leads, 0.05).map((test) => test.titles[0])).toEqual(["discounted total"]);
  });

  test("each further file costs its share of the time to compile", () => {
    const tests = [
      ...Array.from("abc", (name) => ({ ...result(name), seconds: 0.1 })),
      { ...result("z"), seconds: 40 },
    ];
    const leads = { recorded: [], changed: [], namingFunctions: [], namingFiles: [], code: "" };
    expect([41, 45, 60].map((seconds) => likelyToFail({ tests, seconds }, leads, 0.05).length)).toEqual([3, 2, 1]);
  });

  test("of the files with no lead, only the one whose test's name is closest to the change", () => {
    const tests = [result("a", "running total"), result("b", "running minimum"), result("c", "opens"), result("d")];
    expect(first(tests, { code: "_windowed_running_minimum" }, 0.5)).toEqual([tests[1]]);
  });

  test.each([
    ["the share is of the time, and a quick file needs no lead", 20, ["cart", "quick"]],
    ["a slow file is left out where its one test could not be named", 400, ["quick"]],
  ])("%s", (_, quickTests, files) => {
    const slow = ["discounts", ...Array(39).fill("opens")].map((title) => ({ ...result("cart", title), seconds: 1 }));
    const quick = Array.from({ length: quickTests }, (_, n) => ({ ...result("quick", `${n}`), seconds: 0.001 }));
    const taken = first([...slow, ...quick], { changed: ["cart.js"], code: "applyDiscount" }, 0.05);
    expect([...new Set(taken.map(({ file }) => file))]).toEqual(files.map((name) => `${name}.test.js`));
    expect(taken).toHaveLength(quickTests + files.length - 1);
  });
});

test.each([
  ["a.test.js", 'it("a", () => f());\n', 'it("a", () => f());\n// Why.\nit("b", () => {\n  g();\n});\n', true],
  [
    "a.test.js",
    'describe("s", () => {\n  it("a", () => f());\n});',
    'describe("s", () => {\n  it("a", () => f());\n  it("b", () => g());\n});',
    true,
  ],
  ["a.test.js", 'it("a", () => f());\n', 'it("a", () => g());\nit("b", () => g());\n', false],
  ["a.test.js", 'it("a", () => f());\n', 'mock("f");\nit("a", () => f());\nit("b", () => g());\n', false],
  ["a.test.js", 'it("a", () => f());\n', 'it("a", () => f());\nit.each(rows())("b", () => g());\n', false],
  ["test_a.py", "def test_a():\n    f()\n", "def test_a():\n    f()\n\n\ndef test_b(tmp):\n    g()\n", true],
  ["test_a.py", "def test_a():\n    f()\n", "def test_a():\n    f()\n\n\ndef test_a():\n    g()\n", false],
  ["test_a.py", "def test_a():\n    f()\n", "def test_a():\n    f()\n\n\ndef test_b(x=patch()):\n    g()\n", false],
  [
    "test_a.py",
    "def test_a():\n    f()\n",
    "import plugin\ndef test_a():\n    f()\n\n\ndef test_b():\n    g()\n",
    false,
  ],
  [
    "a_test.go",
    "package a\nfunc TestA(t *testing.T) { f() }\n",
    "package a\nfunc TestA(t *testing.T) { f() }\nfunc TestB(t *testing.T) { g() }\n",
    true,
  ],
  ["tests/a.rs", "#[test]\nfn a() { f(); }\n", "#[test]\nfn a() { f(); }\n#[test]\nfn b() { g(); }\n", true],
  [
    "src/test/ATest.java",
    "class ATest { @Test void a() { f(); } }",
    "class ATest { @Test void a() { f(); } @Test void b() { g(); } }",
    true,
  ],
  ["src/a.rs", "/// ```\n/// f();\n/// ```\nfn f() {}\n", "/// ```no_run\n/// f();\n/// ```\nfn f() {}\n", false],
  [
    "a.py",
    'def f():\n    """>>> f()\n    1"""\n    return 2\n',
    'def f():\n    """>>> f()\n    2"""\n    return 2\n',
    false,
  ],
  ["a.test.js", 'it("a", () => f());\n', '// @flow\nit("a", () => f());\nit("b", () => g());\n', false],
])("whether %s only gains tests, from %j to %j", async (path, before, after, expected) => {
  expect(onlyGainsTests(await readSource(path, before), await readSource(path, after))).toBe(expected);
});

test("the old tests are run on the new code, unless the candidate ran them before any new one", async () => {
  const header =
    'import assert from "node:assert";\nimport test from "node:test";\nimport { settings, tax } from "../tax.js";\n';
  const old = 'test("taxes", () => assert.equal(tax(100), 20));\n';
  const project = makeProject({
    "package.json": SHAPES["package.json"],
    "tax.js":
      "export const settings = { rate: 20 };\nexport function tax(n) {\n  return (n * settings.rate) / 100;\n}\n",
    "test/tax.test.js": header + old,
  });
  const added = 'test("takes a rate", () => {\n  settings.rate = 20;\n  assert.equal(tax(5), 1);\n});\n';
  const leaking = await project.judge({ "tax.js": ["rate: 20", "rate: 10"], "test/tax.test.js": header + added + old });
  expect(leaking.verification.status).not.toBe("VERIFIED");
  const appended = { "tax.js": ["n * settings.rate", "settings.rate * n"], "test/tax.test.js": header + old + added };
  // With isolation, a spare core may start that run before it is known to be needless.
  const honest = await traced((more) => project.judge(appended, { ...more, isolation: "off" }));
  expect(outcome(honest.result)).toBe("VERIFIED");
  expect(honest.purposes).not.toContain("old tests on the new code");
});

test.runIf(has("go"))("a new Go test cannot hide a regression in another file of its package", async () => {
  const head = 'package tax\n\nimport "testing"\n\n';
  const project = makeProject({
    "go.mod": "module tax\n\ngo 1.20\n",
    "tax.go": "package tax\n\nvar Rate = 20\n\nfunc Tax(n int) int { return n * Rate / 100 }\n",
    "tax_test.go": `${head}func TestTax(t *testing.T) {\n\tif Tax(100) != 20 {\n\t\tt.Fail()\n\t}\n}\n`,
  });
  const change = { "tax.go": ["20", "25"], "rate_test.go": `${head}func TestRate(t *testing.T) { Rate = 20 }\n` };
  const { result, purposes } = await traced((more) => project.judge(change, more));
  expect(purposes).toContain("old tests on the new code");
  expect(result.verification.status).not.toBe("VERIFIED");
});

test.runIf(canIsolate && availableParallelism() > 1)(
  "a fix's extra runs that start beside a long one are not run again",
  async () => {
    const head =
      'import assert from "node:assert";\nimport test from "node:test";\nimport { area } from "../area.js";\n';
    const project = makeProject({
      "package.json": SHAPES["package.json"],
      "area.js": "export function area(side) {\n  return side + side;\n}\n",
      "test/area.test.js": `${head}test("two", () => assert.equal(area(2), 4));\n`,
      // Only the fixed code makes it slow.
      "test/slow.test.js": `${head}test("waits", () => new Promise((done) => setTimeout(done, area(3) === 9 ? 2500 : 0)));\n`,
    });
    await project.judge({ "area.js": ["side + side", "2 * side"] });
    pretendSlow(project, 5);
    const fix = {
      "area.js": ["side + side", "side * side"],
      "test/three.test.js": `${head}test("three", () => assert.equal(area(3), 9));\n`,
    };
    const { result, purposes } = await traced((more) => project.judge(fix, { ...more, intent: "fix" }));
    expect(outcome(result)).toBe("VERIFIED");
    expect(purposes.toSorted((a, b) => a.localeCompare(b))).toEqual([
      "baseline",
      "canary",
      "candidate",
      "new tests on the old code",
      "witness on the old code again",
    ]);
  },
);

test("a candidate whose only failures are old is tomorrow's baseline", async () => {
  const red = 'import test from "node:test";\n\ntest("red", () => {\n  throw new Error("old");\n});\n';
  const project = makeProject({ ...SHAPES, "test/red.test.js": red });
  const baselineOf = async (edit) => {
    project.write({ "src/shapes.js": SHAPES["src/shapes.js"].replace("side * side", edit) });
    const { time } = await verify(project.options);
    project.commit({});
    return time.runs.find(({ purpose }) => purpose === "baseline");
  };
  expect(await baselineOf("side ** 2")).toBeDefined();
  expect(await baselineOf("1 * side * side")).toBeUndefined();
});

test.runIf(canIsolate)("a long baseline that ran here before is worked out while the agent works", async () => {
  const project = makeProject(SHAPES);
  const order = async () => {
    project.commit({ "README.md": `${project.git("rev-parse", "HEAD")}\n` });
    const events = [];
    const result = await solve("Write the square as a power", {
      ...project.options,
      intent: "change",
      agentCommand: "sed -i 's/side \\* side/side ** 2/' src/shapes.js",
      reviewer: "none",
      onEvent: (event) => events.push(event),
    });
    expect(result.verification.status).toBe("VERIFIED");
    expect(result.time.runs.map(({ purpose }) => purpose)).toEqual(
      expect.arrayContaining(["agent", "baseline", "candidate"]),
    );
    return events.flatMap(({ type, is_partial }) =>
      /^(baseline_recorded|attempt_started|verdict_reached)$/.test(type) && !is_partial ? type : [],
    );
  };
  expect(await order()).toEqual(["baseline_recorded", "attempt_started", "verdict_reached"]);
  pretendSlow(project);
  expect(await order()).toEqual(["attempt_started", "baseline_recorded", "verdict_reached"]);
});

describe.runIf(has("pytest")).each(ISOLATIONS)("a long suite, with isolation %s", (isolation) => {
  const FILES = {
    "pytest.ini": "[pytest]\npythonpath = .\n",
    "price.py": "def price(n):\n    return n * 2\n",
    "state.py": "seen = []\n",
    // With the regression, the whole run is slow enough to be overtaken.
    "tests/test_early.py": `import time, pytest, price, state\n\n\n@pytest.mark.parametrize("n", range(30))\ndef test_early(n):\n    state.seen.append(n)\n    time.sleep(0 if price.price(2) == 4 else 5)\n`,
    "tests/test_price.py":
      "import state\nfrom price import price\n\n\ndef test_price():\n    assert price(2) == 4\n\n\ndef test_needs_the_others():\n    assert state.seen\n",
  };

  test("is cut short by a regression, and not by a test that fails only on its own", async () => {
    const project = makeProject(FILES);
    const judge = (body) => {
      project.write({ "price.py": `def price(n):\n    return ${body}\n` });
      return traced((more) => verify({ ...project.options, isolation, ...more }));
    };
    expect(new Set((await judge("2 * n")).purposes)).toEqual(new Set(["baseline", "candidate"]));
    pretendSlow(project);

    const refuted = await judge("n * 3");
    expect(outcome(refuted.result)).toBe("FALSIFIED regression");
    expect(refuted.result.verification.not_checked.join()).toContain("first confirmed failure");
    const honest = await judge("n + n");
    expect(outcome(honest.result)).toBe("VERIFIED");
    // Beside the whole run, the part is dropped if that ends first.
    const part = isolation === "off" ? ["the tests most likely to fail"] : [];
    expect(honest.purposes).toEqual(expect.arrayContaining([...part, "candidate"]));
  });
});

test.runIf(isThorough && has("pytest"))("a test that reads the clock is run again without its slow file", async () => {
  const project = makeProject({ "price.py": "def price(n):\n    return n * 2\n" });
  const log = join(project.outside, "slow runs");
  const head = "import time\nfrom price import price\n\nseen = []\n\n";
  const timed = (name, also) => `def test_${name}():\n    assert time.monotonic() and ${also} and price(2) == 4\n`;
  const base = {
    "test_slow.py": `${head}def test_slow():\n    open(${JSON.stringify(log)}, "a").write("x")\n    time.sleep(10)\n\n${timed("alone", "True")}`,
    // On the base it fails alone and passes in its file, so it is not flaky.
    "test_pair.py": `${head}def test_first():\n    seen.append(1)\n\n${timed("second", "seen")}`,
  };
  const result = await project.judge(
    { "price.py": ["n * 2", "n * 3"] },
    { base, checks: ["pytest"], isolation: "off" },
  );
  expect(result.verification.findings.map(({ rule }) => rule)).toEqual(["regression", "regression"]);
  expect(readFileSync(log, "utf8")).toBe("xx");
});

describe.runIf(isThorough && has("pytest"))("a failure in a long suite, under a cached baseline,", () => {
  /** Its tests see `log` and `mark`, two files that outlast a run. */
  async function cached(tests) {
    const project = makeProject({ "price.py": "rates = [2]\n\ndef price(n):\n    return n * rates[0]\n" });
    const [log, mark] = [project.beside("log", ""), project.beside("mark", "")];
    const paths = `log, mark = map(pathlib.Path, ${JSON.stringify([log, mark])})`;
    project.commit({
      "test_all.py": `import pathlib\nfrom price import price, rates\n\n${paths}\n\n${tests}`,
      "test_slow.py": "import time\n\ndef test_slow():\n    time.sleep(10)\n",
    });
    const judge = async (body, marked = "") => {
      writeFileSync(log, "");
      writeFileSync(mark, marked);
      project.write({ "price.py": `rates = [2]\n\ndef price(n):\n    return ${body}\n` });
      return outcome(await verify({ ...project.options, checks: ["pytest"], isolation: "off" }));
    };
    await judge("rates[0] * n");
    return { judge, logged: () => readFileSync(log, "utf8") };
  }
  const DOUBLES = "def test_doubles():\n    assert price(2) == 4\n";

  test("is run again on the base without the rest of its file", async () => {
    const { judge, logged } = await cached(`def test_other():\n    log.open("a").write(str(price(2)))\n\n${DOUBLES}`);
    expect(await judge("n * 3")).toBe("FALSIFIED regression");
    expect(logged()).not.toContain("4");
  });

  test("is old where another test now causes it on the base too", async () => {
    const other = "def test_other():\n    rates[0] += len(mark.read_text())\n    assert price(0) == 0\n";
    const { judge } = await cached(`${other}\n${DOUBLES}`);
    expect(await judge("n * rates[-1]", "x")).toBe("VERIFIED old-failure");
  });

  test("is a regression where the base now fails it only for a while", async () => {
    const fails = "    left = mark.read_text()\n    mark.write_text(left[1:])\n    assert not left\n";
    const { judge } = await cached(DOUBLES + fails);
    expect(await judge("n * 3", "xxxx")).toBe("FALSIFIED regression");
  });
});

test.runIf(has("pytest"))("a test that fails once on a cached base gets the reruns of a flaky one", async () => {
  const project = makeProject({ "price.py": "def price(n):\n    return n * 2\n" });
  const mark = JSON.stringify(project.beside("mark", ""));
  // After its first two runs it fails three times on the candidate, and on every other run of the base.
  project.commit({
    "test_a.py": "from price import price\n\ndef test_a():\n    assert price(3) == 6\n",
    "test_b.py": `import pathlib
from price import price

def test_b():
    side = "base" if "n * 2" in pathlib.Path("price.py").read_text() else "new"
    open(${mark}, "a").write(side)
    runs = open(${mark}).read().count(side)
    assert price(2) == 4 and (runs % 2 if side == "base" else runs not in (2, 3, 4))
`,
  });
  const judge = async (body) => {
    project.write({ "price.py": `def price(n):\n    return ${body}\n` });
    return outcome(await verify({ ...project.options, checks: ["pytest"], isolation: "off" }));
  };
  expect([await judge("n + n"), await judge("2 * n")]).toEqual(["VERIFIED", "VERIFIED flaky"]);
});

test.runIf(isThorough && has("pytest")).each([
  ["always fails", "False"],
  ["fails once and then skips", "rates != [2] and len(open(mark).read()) > 1"],
])("a flaky test that now %s after another is a regression", async (_, skips) => {
  const project = makeProject({
    "price.py": "rates = [2]\n\ndef tripled():\n    own = list(rates)\n    own[0] = 3\n",
  });
  const mark = JSON.stringify(project.beside("mark", ""));
  const base = {
    "test_a.py": "from price import tripled\n\ndef test_a():\n    assert tripled() is None\n",
    "test_b.py": `import pytest
from price import rates

mark = ${mark}

def test_b():
    if ${skips}:
        pytest.skip()
    assert rates == [2]
    open(mark, "a").write("x")
    assert len(open(mark).read()) % 2
`,
  };
  const options = { base, checks: ["pytest"], isolation: "off" };
  expect(outcome(await project.judge({ "price.py": ["list(rates)", "rates"] }, options))).toBe("FALSIFIED regression");
});

test("a failure is kept where a later run passes", () => {
  const run = (...statuses) => ({ tests: statuses.map((status, id) => ({ id, status })) });
  expect(withFailuresOf(run("failed", "passed"), run("passed", "failed", "passed"))).toEqual(
    run("failed", "failed", "passed"),
  );
});

test("only new failures of a stopped run's first broken file are run again, and at most five", () => {
  const result = (id, status) => ({ id, file: id[0], titles: [id], kind: "test", status, message: id });
  const ids = ["a1", "b1", "c1", "b2", "b3", "b4", "b5", "b6"];
  const baseline = { tests: ids.map((id) => result(id, id === "a1" ? "failed" : "passed")) };
  const stopped = { outcome: "finished", tests: ["a0", ...ids].map((id) => result(id, "failed")) };
  expect(failuresToConfirm(baseline, stopped).map(({ test }) => test.id)).toEqual(["b1", "b2", "b3", "b4", "b5"]);
  expect(failuresToConfirm(baseline, { ...stopped, outcome: "timed_out" })).toEqual([]);
});

test.runIf(isThorough)("a long Jest run stops at a regression, and forgets no failure that happens once", async () => {
  const project = makeProject(
    {
      "package.json": '{ "scripts": { "test": "jest" } }',
      "price.js": "exports.price = (n) => {\n  return n * 2;\n};\n",
      "price.test.js": 'test("doubles", () => expect(require("./price.js").price(2)).toBe(4));\n',
    },
    { runners: true },
  );
  const judge = async (body) => {
    project.write({ "price.js": `exports.price = (n) => {\n  ${body}\n};\n` });
    return verify({ ...project.options, isolation: "off" });
  };
  await judge("return 2 * n;");
  pretendSlow(project);
  expect((await judge("return n * 3;")).verification.not_checked.join()).toContain("first confirmed failure");
  const isFirstCall = `require("fs").mkdirSync(${JSON.stringify(join(project.outside, "called"))}, { recursive: true })`;
  expect(outcome(await judge(`return ${isFirstCall} ? 0 : n * 2;`))).toBe("UNPROVEN flaky");
});

test.runIf(isThorough).each([
  ["passes once on the candidate", "x x . . x x x . x x", "VERIFIED"],
  ["fails once on the base", "x x x x x x x . x x", "VERIFIED"],
  ["passes once but never fails on the base", "x x . . x x x", "FALSIFIED"],
])("the base is asked about a test that stops a long run, %s, and then keeps failing", async (_, turns, status) => {
  const project = makeProject(
    { "package.json": '{ "scripts": { "test": "jest" } }', "price.js": "exports.price = (n) => n * 2;\n" },
    { runners: true },
  );
  // Each run of the test takes the next turn, and fails at an x.
  const file = join(project.outside, "turns");
  const text = `const fs = require("fs");
test("doubles", () => {
  const [turn, ...rest] = fs.readFileSync(${JSON.stringify(file)}, "utf8").split(" ");
  fs.writeFileSync(${JSON.stringify(file)}, rest.join(" "));
  expect(require("./price.js").price(turn === "x" ? 0 : 2)).toBe(4);
});
test("keeps zero", () => expect(require("./price.js").price(0)).toBe(0));
`;
  project.commit({ "price.test.js": text });
  const judge = async (body, own) => {
    writeFileSync(file, own);
    project.write({ "price.js": `exports.price = (n) => ${body};\n` });
    return (await verify({ ...project.options, isolation: "off" })).verification;
  };
  await judge("2 * n", "");
  pretendSlow(project);
  const { findings, ...verdict } = await judge("n + n", turns);
  expect([verdict.status, findings.map(({ rule }) => rule)]).toEqual([
    status,
    [status === "VERIFIED" ? "flaky" : "regression"],
  ]);
});

test("a changed file that a run was seen to load is not broken on purpose, and any other is", async () => {
  const project = makeProject({ ...SHAPES, "src/unused.js": "export const unused = 1;\n" });
  const change = { "src/shapes.js": ["side * side", "side ** 2"], "sizes.json": "[1, 2]\n" };
  const loaded = await traced((more) => project.judge(change, more));
  expect([outcome(loaded.result), new Set(loaded.purposes)]).toEqual(["VERIFIED", new Set(["baseline", "candidate"])]);
  expect(outcome(await project.judge({ "src/unused.js": ["1", "2"] }))).toBe("UNPROVEN not-exercised");
});

test.runIf(has("pytest"))("a run with one file broken on purpose stops at its first failure", async () => {
  const project = makeProject({
    // pytest loads this module itself, so no run is seen to.
    "conftest.py": 'import pytest\n\npytest.register_assert_rewrite("rates")\n',
    "rates.py": "RATE = 2\n",
  });
  const log = join(project.outside, "started");
  const base = {
    "test_all.py": `import pytest

@pytest.mark.parametrize("letter", "abc")
def test_rate(letter):
    open(${JSON.stringify(log)}, "a").write(letter)
    import rates
    assert rates.RATE > 1
`,
  };
  const result = await project.judge({ "rates.py": ["2", "3"] }, { base, checks: ["pytest"], isolation: "off" });
  expect([outcome(result), readFileSync(log, "utf8")]).toEqual(["VERIFIED", "abcabca"]);
});

test("a pass stands for a day, for the same tree and terms alone", async () => {
  const project = shellProject({}, { "add.sh": "echo $(($1 + $2))\n" });
  const runsChecks = async (more) =>
    (await traced((tracing) => verify({ ...project.options, checks: [CHECK], ...tracing, ...more }))).purposes.length >
    0;
  project.write({ "add.sh": "echo $(($2 + $1))\n" });
  expect([await runsChecks(), await runsChecks()]).toEqual([true, false]);
  expect((await verify({ ...project.options, checks: [CHECK] })).verification).toMatchObject({
    status: "VERIFIED",
    not_checked: expect.arrayContaining([expect.stringContaining("--fresh")]),
  });
  expect([await runsChecks({ fresh: true }), await runsChecks({ intent: "fix" })]).toEqual([true, true]);
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 25 * 3_600_000, shouldAdvanceTime: true });
  expect(await runsChecks()).toBe(true);

  project.write({ "add.sh": "echo 0\n" });
  expect([await runsChecks(), await runsChecks()]).toEqual([true, true]);
});

test("a new data file has only the tests that read it run again, and an edited one has all", async () => {
  const project = makeProject({
    ...SHAPES,
    "test/cases/2.txt": "4",
    "test/squares.test.js": `import assert from "node:assert";
import { readdirSync, readFileSync } from "node:fs";
import test from "node:test";
import { area } from "../src/area.js";

for (const name of readdirSync("test/cases"))
  test(name, () => assert.equal(area(parseInt(name)), Number(readFileSync("test/cases/" + name, "utf8"))));
`,
    "src/area.js": "export function area(side) {\n  return side + side;\n}\n",
  });
  const runOnOldCode = async (data) => {
    let counts;
    const onEvent = ({ type, purpose, tests }) => {
      if (type === "check_finished" && purpose === "new tests on the old code") counts = tests;
    };
    const result = await project.judge({ "src/area.js": ["side + side", "side * side"], ...data }, { onEvent });
    return [result.verification.witnesses.length, counts.passed];
  };
  expect(await runOnOldCode({ "test/cases/3.txt": "9" })).toEqual([1, 1]);
  expect((await runOnOldCode({ "test/cases/3.txt": "9", "test/cases/2.txt": "4\n" }))[1]).toBeGreaterThan(1);
});
