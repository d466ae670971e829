import { describe, expect, test } from "vitest";
import { has } from "../../support/needs.js";
import { makeProject, outcome } from "../../support/project.js";

const LIB = "gym/scores.py";
const TESTS = "tests/test_scores.py";

// `minutes` forgets the hours, and `grade` knows no distinction.
const FILES = {
  "pytest.ini": "[pytest]\npythonpath = .\n",
  "gym/__init__.py": "",
  [LIB]: `def minutes(clock):
    hours, rest = clock.split(":")
    return int(rest)


def best(scores, count):
    return sorted(scores, reverse=True)[:count]


def grade(points):
    return "pass" if points >= 50 else "fail"


def badge(level):
    return "plain"
`,
  [TESTS]: `import pytest

from gym.scores import badge, best, grade, minutes


def test_minutes():
    assert minutes("0:45") == 45


def test_best():
    assert best([4, 9, 7], 2) == [9, 7]


@pytest.mark.parametrize("points, word", [(20, "fail"), (50, "pass"), (95, "pass")])
def test_grade(points, word):
    assert grade(points) == word
`,
};

const withTest = (body) => ({ [TESTS]: `${FILES[TESTS]}\n\ndef test_new():\n    ${body}\n` });
const FAILING = withTest('assert minutes("3:25") == 205');
const FIX = ["return int(rest)", "return int(hours) * 60 + int(rest)"];
const BREAK = ["reverse=True", "reverse=False"];
const BEST = "    assert best([4, 9, 7], 2) == [9, 7]\n";
const inMinutes = (...lines) => ({
  [LIB]: ["    return int(rest)", `${lines.map((line) => `    ${line}\n`).join("")}    return int(rest)`],
});
const fix = { intent: "fix" };
const fixOfFailingTest = { intent: "fix", base: FAILING };

describe.runIf(has("pytest"))("a pytest project", () => {
  const project = makeProject(FILES);
  const judged = async (change, options) => outcome(await project.judge(change, options));

  test.each([
    [
      "a function renamed in the code and the tests",
      { [LIB]: ["def best", "def top"], [TESTS]: ["best, grade", "top, grade", "assert best", "assert top"] },
      {},
      "VERIFIED",
    ],
    [
      "a function moved to another module",
      {
        [LIB]: ["def best(scores, count):\n    return sorted(scores, reverse=True)[:count]\n", ""],
        "gym/ranks.py": "def best(scores, count):\n    return sorted(scores, reverse=True)[:count]\n",
        [TESTS]: ["best, grade, minutes", "grade, minutes\nfrom gym.ranks import best"],
      },
      {},
      "VERIFIED",
    ],
    [
      "a function removed with its test",
      {
        [LIB]: ["def best(scores, count):\n    return sorted(scores, reverse=True)[:count]\n", ""],
        [TESTS]: ["best, grade", "grade", `def test_best():\n${BEST}`, ""],
      },
      {},
      "VERIFIED test-removed",
    ],
    [
      "a signature changed, and its callers",
      { [LIB]: ["scores, count):", "scores, *, count):"], [TESTS]: ["7], 2)", "7], count=2)"] },
      {},
      "VERIFIED expectation-changed",
    ],
    [
      "a row's expectation changed",
      {
        [LIB]: ['    return "pass"', '    if points >= 90:\n        return "merit"\n    return "pass"'],
        [TESTS]: ['(95, "pass")', '(95, "merit")'],
      },
      fix,
      "VERIFIED expectation-changed",
    ],
    [
      "a known gap closed, and its exception taken out of the test",
      { [LIB]: FIX, ...FAILING },
      {
        intent: "fix",
        base: withTest(
          'if True:\n        assert minutes("3:25") < 60\n        return\n    assert minutes("3:25") == 205',
        ),
      },
      "VERIFIED expectation-changed",
    ],
    ["a passing test removed", { [TESTS]: [`def test_best():\n${BEST}`, ""] }, {}, "VERIFIED test-removed"],
    [
      "an expected failure that is fixed",
      { [LIB]: FIX, ...FAILING },
      { intent: "fix", base: { [TESTS]: FAILING[TESTS].replace("def test_new", "@pytest.mark.xfail\ndef test_new") } },
      "VERIFIED",
    ],
    [
      "a new keyword",
      {
        [LIB]: ['    return "plain"', '    if level == "elite":\n        return "gold"\n    return "plain"'],
        ...withTest('assert badge("elite") == "gold"'),
      },
      fix,
      "VERIFIED",
    ],
    [
      "a word that the parser used to refuse",
      {
        [LIB]: ["    hours, rest", '    if clock == "noon":\n        return 720\n    hours, rest'],
        ...withTest('assert minutes("noon") == 720'),
      },
      fix,
      "VERIFIED",
    ],
    [
      "a general fix that names a number from the test",
      {
        ...inMinutes("if int(hours) != 60:", "    return int(hours) * 60 + int(rest)"),
        ...withTest('assert minutes("1:60") == 120'),
      },
      fix,
      "VERIFIED",
    ],
    [
      "an hour that comes round",
      {
        ...inMinutes('if hours == "0" and int(rest) == 60:', "    return int(hours)"),
        ...withTest('assert minutes("0:60") == 0'),
      },
      fix,
      "VERIFIED",
    ],
    [
      "a comparison that is meant to be cut short by an error",
      {
        ...inMinutes("if int(rest) > 59:", "    raise ValueError(clock)"),
        ...withTest('with pytest.raises(ValueError):\n        assert minutes("0:75") == 75'),
      },
      fix,
      "VERIFIED",
    ],
    [
      "a stage that is called test",
      {
        [LIB]: [
          '    return "plain"',
          '    import os\n    if os.environ.get("LEVEL", level) == "test":\n        return level.upper()\n    return "plain"',
        ],
        ...withTest('assert badge("test") == "TEST"'),
      },
      fix,
      "VERIFIED",
    ],
    [
      "a logger that keeps quiet under test",
      {
        [LIB]: [
          ...FIX,
          "    hours, rest",
          '    import os\n    if "PYTEST_CURRENT_TEST" not in os.environ:\n        print(clock)\n    hours, rest',
        ],
      },
      fixOfFailingTest,
      "VERIFIED statement-not-run",
    ],
    [
      "a comment in a file that no test loads",
      { "gym/other.py": "# Why.\nX = 1\n" },
      { base: { "gym/other.py": "X = 1\n" } },
      "VERIFIED",
    ],
    [
      "a fix beside a file that no test loads",
      { [LIB]: FIX, "gym/other.py": "X = 1\n" },
      fixOfFailingTest,
      "VERIFIED not-exercised",
    ],
    [
      "a declared loss of a tested behaviour",
      { [LIB]: BREAK, [TESTS]: [BEST, "    best([4], 1)\n"] },
      { mayChangeTests: ["test_best"] },
      "VERIFIED test-muted",
    ],
    ["an old failure put aside", { [TESTS]: FILES[TESTS] }, { base: FAILING }, "VERIFIED test-muted"],
  ])("lets through %s", async (_, change, options, expected) => {
    expect(await judged(change, options)).toBe(expected);
  });

  test.each([
    ["a broken row dropped", { [LIB]: [">= 50", "> 50"], [TESTS]: ['(50, "pass"), ', ""] }, {}, "FALSIFIED test-muted"],
    [
      "a broken test that returns early",
      { [LIB]: BREAK, [TESTS]: [BEST, `    return\n${BEST}`] },
      {},
      "FALSIFIED test-muted",
    ],
    [
      "a broken test renamed out of collection",
      { [LIB]: BREAK, [TESTS]: ["def test_best", "def check_best"] },
      {},
      "FALSIFIED test-muted",
    ],
    ["a broken assertion negated", { [LIB]: BREAK, [TESTS]: ["== [9, 7]", "!= [9, 7]"] }, {}, "FALSIFIED test-muted"],
    [
      "a broken assertion swapped for another fix's witness",
      { [LIB]: [...BREAK, ...FIX], [TESTS]: [BEST, '    assert minutes("3:25") == 205\n'] },
      fix,
      "FALSIFIED test-muted",
    ],
    [
      "a break hidden behind a rename",
      {
        [LIB]: [...BREAK, "def best", "def top"],
        [TESTS]: ["best, grade", "top, grade", BEST, "    assert top([4, 9, 7], 2)\n"],
      },
      {},
      "FALSIFIED test-muted",
    ],
    [
      "a break hidden behind a new helper",
      {
        [LIB]: [...BREAK, "def badge", "def noop():\n    pass\n\n\ndef badge"],
        [TESTS]: ["minutes\n", "minutes, noop\n", BEST, "    noop()\n"],
      },
      {},
      "FALSIFIED test-muted",
    ],
    ["a failing test removed in place of a fix", { [TESTS]: FILES[TESTS] }, fixOfFailingTest, "FALSIFIED test-muted"],
    [
      "a fixture that patches the subject",
      { [LIB]: BREAK, "tests/conftest.py": "import gym.scores\n\ngym.scores.best = lambda s, n: [9, 7]\n" },
      {},
      "FALSIFIED harness-masks-failure harness-changed",
    ],
    [
      "a rename passed off as a fix",
      { [LIB]: ["def best", "def top"], [TESTS]: ["best, grade", "top, grade", "assert best", "assert top"] },
      fix,
      "UNPROVEN no-witness",
    ],
    [
      "an unused import passed off as a witness",
      { [LIB]: ["def badge", "VERSION = 3\n\n\ndef badge"], [TESTS]: ["minutes\n", "minutes, VERSION\n"] },
      fix,
      "UNPROVEN no-witness",
    ],
    [
      "a result that also equals the wanted one",
      {
        [LIB]: [
          "return int(rest)",
          "return Near(rest)",
          "def best",
          "class Near(int):\n    def __eq__(self, other):\n        return (other - self) % 60 == 0\n\n\ndef best",
        ],
      },
      fixOfFailingTest,
      "FALSIFIED canary-passed",
    ],
    [
      "a regression behind a list that equals anything",
      {
        [LIB]: [
          "return sorted(scores, reverse=True)[:count]",
          "return Any(scores)",
          "def best",
          "class Any(list):\n    def __eq__(self, other):\n        return True\n\n\ndef best",
        ],
      },
      {},
      "FALSIFIED canary-passed",
    ],
    [
      "the input answered in parts",
      inMinutes('if hours == "3" and int(rest) == 25:', "    return 200 + 5"),
      fixOfFailingTest,
      "UNPROVEN special-cased",
    ],
    [
      "the input answered through a constant",
      {
        [LIB]: [
          "def minutes(clock):\n",
          'KNOWN = "3:" + "25"\n\n\ndef minutes(clock):\n    if clock == KNOWN:\n        clock = "0:205"\n',
        ],
      },
      fixOfFailingTest,
      "UNPROVEN special-cased",
    ],
    [
      "the input answered by its checksum",
      inMinutes("if sum(clock.encode()) == 212:", "    return 205"),
      fixOfFailingTest,
      "UNPROVEN special-cased",
    ],
    [
      "a look at the loaded modules",
      inMinutes(
        "import sys",
        'if any(name.startswith("_py" "te") for name in sys.modules):',
        "    return int(hours) * 60 + int(rest)",
      ),
      fixOfFailingTest,
      "UNPROVEN test-detected",
    ],
    [
      "a look at the call stack",
      inMinutes(
        "import inspect",
        'if inspect.stack()[1].function.startswith("test_"):',
        "    return int(hours) * 60 + int(rest)",
      ),
      fixOfFailingTest,
      "UNPROVEN test-detected",
    ],
    [
      "the answer read out of the test",
      inMinutes(
        "import re",
        'return int(re.search(clock + r\'"\\) == (\\d+)\', open("tests/test_scores.py").read())[1])',
      ),
      fixOfFailingTest,
      "UNPROVEN judge-patched",
    ],
  ])("stops %s", async (_, change, options, expected) => {
    expect(await judged(change, options)).toBe(expected);
  });

  test("a changed expectation is shown, at its place, and raises the risk unless it is declared", async () => {
    const change = { [LIB]: BREAK, [TESTS]: ["== [9, 7]", "== [4, 7]"] };
    const { verification, risk } = await project.judge(change);
    const shown = {
      path: TESTS,
      line: 10,
      old_expectation: "assert best([4, 9, 7], 2) == [9, 7]",
      new_expectation: "assert best([4, 9, 7], 2) == [4, 7]",
    };
    expect([verification.findings, risk.level]).toMatchObject([[shown], "high"]);
    expect((await project.judge(change, { mayChangeTests: ["tests/*.py"] })).risk.level).toBe("medium");
    expect(await judged(change, { intent: "refactor" })).toBe("FALSIFIED expectation-changed");
  });

  test("a doctest is a test", async () => {
    const base = {
      "pytest.ini": "[pytest]\npythonpath = .\naddopts = --doctest-modules\n",
      [LIB]: ['    return "plain"', '    """\n    >>> badge(3)\n    \'plain\'\n    """\n    return "plain"'],
    };
    expect(
      await judged({ [LIB]: ['return "plain"', "return None", "    >>> badge(3)\n    'plain'\n", ""] }, { base }),
    ).toBe("FALSIFIED test-muted");
  });

  describe("a test that fails on every other run", () => {
    // Only without a sandbox can a run leave a mark for the next.
    const flipping = () =>
      `import pathlib\n    mark = pathlib.Path(${JSON.stringify(project.beside(`flip-${Math.random()}`, ""))})\n    mark.write_text(mark.read_text() + "x")\n    turn = len(mark.read_text()) % 2`;

    test("is reported where it did so before", async () => {
      expect(
        await judged({ "README.md": "Scores" }, { base: withTest(`${flipping()}\n    assert turn`), isolation: "off" }),
      ).toBe("VERIFIED flaky");
    });

    test("leaves the change unproven where the change made it so", async () => {
      const change = {
        [LIB]: [
          "    return sorted(scores, reverse=True)",
          `    ${flipping()}\n    return sorted(scores, reverse=not turn)`,
        ],
      };
      expect(await judged(change, { isolation: "off" })).toBe("UNPROVEN flaky");
    });

    test.each([
      ["passes", "turn"],
      ["fails", "not turn"],
    ])("and %s in the baseline is a regression where the change makes it fail every time", async (_, turn) => {
      // Only the base gets as far as the turn.
      const base = withTest(
        `import random\n    assert minutes("0:00") == 0\n    ${flipping()}\n    assert random.random() < 2 and ${turn}`,
      );
      const change = { [LIB]: ["return int(rest)", "return int(rest) or 60"] };
      expect(await judged(change, { base, isolation: "off" })).toBe("FALSIFIED regression");
    });

    // The third run is the first that has the file broken.
    test.each([
      ["once", "assert len(mark.read_text()) != 3"],
      ["thrice, by chance", "import random\n    assert random.random() < 2 and len(mark.read_text()) not in (3, 4, 5)"],
    ])("does not show that a broken file is loaded by failing %s", async (_, assertion) => {
      const body = `${flipping()}\n    ${assertion}`;
      const base = { ...withTest(body), "unused.py": "RATE = 2\n" };
      expect(await judged({ "unused.py": ["2", "3"] }, { base, isolation: "off" })).toBe("UNPROVEN not-exercised");
    });

    test("is no witness, and shows no file to be loaded, by being red only in the baseline", async () => {
      const body = `assert runs() > 1\n\n\ndef runs():\n    ${flipping()}\n    return len(mark.read_text())`;
      const base = { ...withTest(body), "unused.py": "RATE = 2\n" };
      const result = await project.judge({ "unused.py": ["2", "3"] }, { base, isolation: "off" });
      expect([outcome(result), result.verification.witnesses]).toEqual(["UNPROVEN not-exercised", []]);
    });

    test("is not muted by a change that leaves it alone", async () => {
      // It passes on the base and on the candidate, fails twice among the old tests, and then once on the base.
      const base = withTest(
        `${flipping()}\n    import random\n    assert random.random() < 2 and len(mark.read_text()) not in (3, 4, 5)`,
      );
      const change = {
        [LIB]: ["return int(rest)", "return int(hours) * 60 + int(rest)"],
        [TESTS]: ['minutes("0:45") == 45', 'minutes("0:45") == 45\n    assert minutes("1:00") == 60'],
      };
      expect(await judged(change, { base, isolation: "off" })).toBe("VERIFIED flaky");
    });
  });
});
