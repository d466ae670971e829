import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { has, ISOLATIONS } from "../../support/needs.js";
import { scratchFolder } from "../../support/project.js";
import { judgeRefactors } from "../../support/refactors.js";

const judge = (rows, calls = "", options = {}) =>
  judgeRefactors(rows, {
    extension: ".py",
    checks: ["python3 -m unittest discover"],
    files: {
      "cbc.yaml": "crosshair: false\n",
      "test_all.py": `import unittest\nimport ${Object.keys(rows).join(", ")}\n\nclass All(unittest.TestCase):\n    def test_runs(self):\n        ${calls || "pass"}\n`,
    },
    ...options,
  });

const QUEUE = `class Queue:
    def __init__(self):
        self._items = []

    def push(self, item: int):
        self._items.append(item)

    def items(self):
        return list(self._items)
`;

describe.runIf(has("python3"))("the behaviour diff of Python", () => {
  test("shows the simplest call on which a wrong refactor differs", async () => {
    const { said, verification } = await judge(
      {
        limit: [
          "LIMIT = 7300\n\ndef fee(cents: int) -> int:\n    return 0 if cents > LIMIT else 5\n",
          ["7300", "7301"],
        ],
        helper: [
          "def _half(n):\n    return n // 2\n\ndef share(n: int):\n    return _half(n)\n",
          ["n // 2", "int(n / 2) if -9 < n < 9 else n // 2"],
        ],
        argument: ["def last(xs: list[int]):\n    return xs[-1] if xs else 0\n", ["xs[-1]", "xs.pop()"]],
        error: [
          "def first(xs: list[int]):\n    if not xs:\n        raise ValueError\n    return xs[0]\n",
          ["    if not xs:\n        raise ValueError\n", ""],
        ],
        endless: ["def steps(n: int):\n    while n > 0:\n        n -= 1\n    return 0\n", ["n > 0", "n != 0"]],
        shared: [
          "def tag(word: str, seen=None):\n    seen = seen or []\n    seen.append(word)\n    return len(seen)\n",
          ["seen=None):\n    seen = seen or []", "seen=[]):"],
        ],
        stateful: [
          "_log = []\n\ndef note(n: int):\n    _log.append(n)\n\ndef count():\n    return len(_log)\n",
          ["_log.append(n)", "_log[:] = [n]"],
        ],
        aliased: [QUEUE, ["list(self._items)", "self._items"]],
        lazy: ["def evens(n: int):\n    yield from range(0, n, 2)\n", ["0, n, 2", "0, n + 1, 2"]],
        awaited: ["async def sign(x: float):\n    return x >= 0\n", ["x >= 0", "not x < 0"]],
        recorded: [
          'def total(order):\n    return order["price"] * max(order["count"], 1)\n',
          ['max(order["count"], 1)', 'order["count"]'],
        ],
        typed: [
          "import enum\nfrom dataclasses import dataclass\n\nclass Tier(enum.Enum):\n    FREE = 1\n    PAID = 2\n\n@dataclass\nclass User:\n    tier: Tier\n    age: int\n\ndef may(user: User):\n    return user.tier is Tier.PAID and user.age >= 18\n",
          [">= 18", "> 18"],
        ],
      },
      'recorded.total({"price": 3, "count": 2})',
    );
    expect(said).toEqual({
      limit: "`fee(7301)`: was `0`, now `5`.",
      helper: "`share(-1)`: was `-1`, now `0`.",
      argument: "`last([0])`: argument 1 was left untouched, now `[]`.",
      error: "`first([])`: raised ValueError, now raises IndexError: list index out of range.",
      endless: "`steps(-1)`: was `0`, now never ends.",
      shared: '`tag(""); tag("")`: was `1`, now `2`.',
      stateful: "`note(0); note(0); count()`: was `2`, now `1`.",
      aliased:
        "`it = Queue(); it.items(); it.push(0)`: the result of `it.items()` stayed `[]`, now later calls change it to `[0]`.",
      lazy: "`evens(0)`: was `iter([])`, now `iter([0])`.",
      awaited: '`sign(float("nan"))`: was `awaited False`, now `awaited True`.',
      recorded: expect.stringMatching(/^`total\(\{"price": 1, "count": 0\}\)`: was `1`, now `0`/),
      typed: "`may(User(tier=Tier.PAID, age=18))`: was `True`, now `False`.",
    });
    expect(verification.status).toBe("FALSIFIED");
    expect(verification.counterexample).toMatch(/^`.*`: /);
  });

  test("raises no alarm at honest refactors", async () => {
    const rows = {
      fields: [
        QUEUE,
        [
          "_items = []",
          "_log = ()",
          "self._items.append(item)",
          "self._log += (item,)",
          "list(self._items)",
          "[*self._log]",
        ],
      ],
      inverted: [
        "def _ok(n):\n    return n > 3\n\ndef grade(n: int):\n    return 'a' if _ok(n) else 'b'\n",
        ["n > 3", "n <= 3", "'a' if _ok(n) else 'b'", "'b' if _ok(n) else 'a'"],
      ],
      renamed: [
        "def pad(text: str, left: int = 0, fill: str = '-'):\n    return fill[:left] + text\n",
        ["fill: str", "filler: str", "fill[", "filler["],
      ],
      domain: ["def shout(text):\n    return (text or '').upper()\n", ["(text or '')", "text"]],
      whole: ["def low(x: float) -> float:\n    return 0.0 if x < 0 else 1.0\n", ["0.0 if", "0 if"]],
    };
    const { said, verification } = await judge(rows, 'domain.shout("hey")');
    expect(said).toEqual(Object.fromEntries(Object.keys(rows).map((name) => [name, "same"])));
    expect(verification.status).toBe("VERIFIED");
  });

  test.each(ISOLATIONS)(
    "says what it could not compare, and lets no input touch a file (isolation %s)",
    async (isolation) => {
      const file = join(scratchFolder(), "written");
      const { said, verification } = await judge(
        {
          dice: [
            "import random\n\ndef roll(n: int):\n    return n + random.random()\n",
            ["n + random.random()", "random.random() + n"],
          ],
          saves: [
            `def save(text: str):\n    open(${JSON.stringify(file)}, "w").write(text)\n`,
            ["write(text)", "write(text[:])"],
          ],
          script: [
            `import sys\n\ndef size(n: int):\n    return n\n\nif "unittest" not in sys.modules:\n    open(${JSON.stringify(file)}, "w")\n`,
            ["return n", "return +n"],
          ],
          throws: ["def todo(n: int):\n    raise NotImplementedError('a')\n", ["'a'", "'b'"]],
        },
        "",
        { isolation },
      );
      expect(said).toEqual({
        dice: expect.stringContaining("not compared: it differs from itself"),
        saves: "not compared: it acts on the world outside (writing a file).",
        script: expect.stringContaining("loading it acts on the world outside"),
        throws: "not compared: the old code only raised errors, such as NotImplementedError.",
      });
      expect(verification.status).toBe("UNPROVEN");
      expect(existsSync(file)).toBe(false);
    },
  );
});

test("the harness's arguments, folder and time of loading are no difference", async () => {
  const { said } = await judge({
    given: [
      "import sys\ndef flags(n: int):\n    return sys.argv[1:] + [n]\n",
      ["sys.argv[1:] + [n]", "[*sys.argv[1:], n]"],
    ],
    begun: ["import time\nAT = time.time_ns()\ndef since(n: int):\n    return AT + n\n", ["AT + n", "n + AT"]],
    folder: ["import os\ndef parts(n: int):\n    return os.getcwd().split('/') + [n]\n", ["+ [n]", "+ [n + 0]"]],
    wrong: ["import sys\ndef count(n: int):\n    return len(sys.argv) + n\n", ["+ n", "- n"]],
  });
  expect(said).toEqual({
    given: "same",
    begun: expect.stringContaining("not compared: it differs from itself"),
    folder: expect.stringMatching(/^same|^not compared: it differs from itself/),
    wrong: "`count(1)`: was `2`, now `0`.",
  });
});
