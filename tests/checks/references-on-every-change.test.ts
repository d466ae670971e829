import { describe, expect, test, vi } from "vitest";
import { searchQuickly } from "../../src/checks/references/check.js";
import { compared } from "../support/comparison.js";
import { makeProject, outcome } from "../support/project.js";
import { SHAPES, TRIANGLE_FIX, TRIANGLE_TEST } from "../support/samples.js";

/** The rules that a change breaks, each with a `!` if it refutes the change. */
async function found(base, change, intent = "change") {
  const findings = await searchQuickly(await compared(base, change), intent);
  return [...new Set(findings.map(({ rule, effect }) => (effect === "falsifies" ? `${rule}!` : rule)))].join(" ");
}

const FINE = "def fine(days, rate=20):\n    return days * rate\n";
const LOAN =
  "class Loan:\n    def __init__(self, book):\n        self.book = book\n    def renew(self, days):\n        return days\n";
const PYTHON = {
  "pyproject.toml": '[project]\ndependencies = ["PyYAML>=6", "beautifulsoup4"]  # and not httpx\n',
  "library/__init__.py": "",
  "library/loans.py": FINE + LOAN,
};
const FINE_JS = "export function fine(days) {\n  return days * 20;\n}\n";
const JAVASCRIPT = {
  "package.json": '{ "private": true, "dependencies": { "dayjs": "1", "@acme/ui": "1" } }',
  "src/loans.js": FINE_JS,
  "src/rates.json": "{}",
  "src/old.cjs": "Object.assign(exports, { rate: 1 });\n",
};

describe("new code", () => {
  test.each([
    ["undefined-name!", "def f(days):\n    return dais"],
    ["undefined-name!", "def f():\n    return json.dumps(1)"],
    ["undefined-name!", "def f():\n    from .loans import fee"],
    ["undefined-name!", "from . import loans\ndef f():\n    return loans.fee(1)"],
    ["undefined-name!", "def f():\n    try:\n        return dais\n    except ValueError:\n        pass"],
    ["undefined-name", "def f():\n    from .fees import fee"],
    ["undefined-name", "from . import _version"],
    ["undefined-name", "from .loans import Loan\ndef f(loan: Loan):\n    return loan.extend_by(1)"],
    ["", "from os.path import *\ndef f():\n    return join('a')"],
    ["", "try:\n    text = unicode\nexcept NameError:\n    text = str"],
    ["", "def load():\n    global cache\n    cache = 1\ndef f():\n    return cache, __file__, KeyError"],
    ["", "globals().update(a=1)\ndef f():\n    return a"],
    ["", "def f(x: 'Later'):\n    return x"],
    ["", "def f(rows):\n    if any((last := row) for row in rows):\n        return last"],
    ["", "def f[T](x: T):\n    with x as (a, *b):\n        return list[T](a, b)"],
    [
      "",
      "def f(x):\n    match x:\n        case [a, *b] | {'k': a, **b}: return a, b\n        case int(real=c) as d: return c, d",
    ],
    ["", "import enum\nclass A(enum.Enum):\n    def f(self):\n        return self.inherited()"],
    ["wrong-arguments!", "from .loans import fine\ndef f():\n    return fine()"],
    ["wrong-arguments!", "from .loans import fine\ndef f():\n    return fine(1, 2, 3)"],
    ["wrong-arguments!", "from .loans import fine\ndef f():\n    return fine(1, cap=2)"],
    ["wrong-arguments!", "from .loans import fine\ndef f():\n    return fine(1, days=2)"],
    ["wrong-arguments!", "from .loans import Loan\ndef f():\n    return Loan()"],
    ["wrong-arguments!", "def g(a, /, *, b): pass\ng(1, 2)"],
    ["wrong-arguments", "from .loans import Loan\ndef f(loan: Loan):\n    return loan.renew()"],
    ["", "from .loans import fine\ndef f(a):\n    return fine(rate=1, days=2), fine(*a), fine(x for x in a)"],
    ["", "from .loans import Loan\ndef f(loan: Loan):\n    return Loan.renew(loan, 1), loan.renew(1), loan()"],
    ["", "import atexit\n@atexit.register\ndef main(name): pass\nmain()"],
    ["", "def g(a, *b, c=1, **d): pass\ng(1, 2, 3, e=4)"],
    ["undeclared-dependency", "import httpx"],
    ["undeclared-dependency", "def f():\n    from urllib3.util import Retry"],
    ["", "import yaml, bs4, tomllib, os.path, library.loans"],
    ["", "try:\n    import ujson\nexcept ImportError:\n    ujson = None"],
  ])("in Python, %j: %j", async (expected, text) => {
    expect(await found(PYTHON, { "library/desk.py": `${text}\n` })).toBe(expected);
  });

  test.each([
    ["undefined-name!", 'import { fee } from "./loans.js";'],
    ["undefined-name!", 'import * as loans from "./loans.js";\nexport const f = () => loans.fee(1);'],
    ["undefined-name", "export const f = () => fine(1);"],
    ["undefined-name", 'import fee from "./fees.js";'],
    ["", 'import rates from "./rates.json";\nimport old, { rate } from "./old.cjs";\nimport "../dist/built.js";'],
    ["", 'export const f = () => import("./loans.js").then(({ fine }) => fine());'],
    ["", 'export const f = (o: RequestInit) => [o, new ResizeObserver(), typeof Host === "object" && Host];'],
    ["undeclared-dependency", 'import pad from "left-pad/index.js";'],
    ["undeclared-dependency", 'export const f = () => require("@acme/core");'],
    [
      "",
      'import "dayjs/locale/de";\nimport "@acme/ui";\nimport "fs";\nimport "node:test";\nimport "@/a";\nimport "virtual:b";',
    ],
  ])("in TypeScript, %j: %j", async (expected, text) => {
    expect(await found(JAVASCRIPT, { "src/desk.ts": `${text}\n` })).toBe(expected);
  });

  test("a file that is named after a library does not stand for it", async () => {
    const base = { "requirements.txt": "redis==5.0\n", "app/redis.py": "", "app/email.py": "" };
    expect(await found(base, { "app/main.py": "from redis import Redis\nfrom email import policy\n" })).toBe("");
  });

  test("what the base already did is not blamed on the change", async () => {
    const base = { ...PYTHON, "library/desk.py": "import httpx\ndef f():\n    return _('due')\n" };
    expect(await found(base, { "library/mail.py": "import httpx\ndef g():\n    return _('late')\n" })).toBe("");
  });

  test("a package that leaves the manifest must not be imported any more", async () => {
    const change = { "package.json": ['"dayjs": "1", '] };
    expect(await found({ ...JAVASCRIPT, "src/due.js": 'import "dayjs";\n' }, change)).toBe("undeclared-dependency");
    expect(await found(JAVASCRIPT, change)).toBe("");
  });
});

describe("a caller that the change left behind", () => {
  const desk = "from .loans import fine, Loan\ndef f(book):\n    return fine(1, rate=2), Loan(book).renew(3)\n";
  test.each([
    ["still-referenced!", FINE, ""],
    ["wrong-arguments!", "rate=20):\n    return days * rate", "cost=20):\n    return days * cost"],
    ["wrong-arguments!", "(self, book)", "(self, book, reader)"],
    ["wrong-arguments!", "(self, days)", "(self, *, days)"],
    ["", "(self, book)", "(self, book, reader=None)"],
    ["", "def fine(days, rate=20):", "fine(days, rate=20"],
    ["", "def fine(days, rate=20):\n    return days", "def fine(late, rate=20):\n    return late"],
  ])("%j: %j becomes %j", async (expected, old, text) => {
    const change = { "library/loans.py": (FINE + LOAN).replace(old, text) };
    expect(await found({ ...PYTHON, "library/desk.py": desk }, change)).toBe(expected);
  });

  const RECORD = "from dataclasses import dataclass\n@dataclass\nclass Card:\n    holder: str\n";
  const MODEL = "from pydantic import BaseModel\nclass Card(BaseModel):\n    holder: str\n";
  const CACHED = "import functools\n@functools.cache\ndef Card(holder): pass\n";
  test.each([
    ["wrong-arguments!", RECORD, `${RECORD}    number: int\n`],
    ["wrong-arguments!", RECORD, RECORD.replace("holder", "owner")],
    ["", RECORD, `${RECORD}    number: int = 0\n    kind: "ClassVar[str]"\n`],
    ["", RECORD, `${RECORD.replace("Card", "Pass")}@dataclass\nclass Card(Pass):\n    number: int = 0\n`],
    ["wrong-arguments!", MODEL, `${MODEL}    number: int\n`],
    ["", MODEL, MODEL.replace("holder: str", "number: int = 0")],
    ["wrong-arguments!", CACHED, CACHED.replace("holder", "holder, number")],
  ])("%j: %j becomes %j", async (expected, old, text) => {
    const base = {
      ...PYTHON,
      "library/cards.py": old,
      "library/desk.py": "from .cards import Card\nCard(holder='a')\n",
    };
    expect(await found(base, { "library/cards.py": text })).toBe(expected);
  });

  const SHELF = "export class Shelf {\n  constructor(size: number) {}\n  put(book: string) {}\n}\n";
  test.each([
    ["wrong-arguments!", "ts", "size: number", "size: number, floor: number"],
    ["wrong-arguments!", "ts", "book: string", ""],
    ["", "ts", "book: string", "book: string, at?: number"],
    ["wrong-arguments", "js", "size: number", "size: number, floor: number"],
  ])("%j: a caller in %s of TypeScript, where %j becomes %j", async (expected, extension, old, text) => {
    const caller = 'import { Shelf } from "./shelf.js";\nconst shelf = new Shelf(1);\nshelf.put("a");\n';
    const base = { ...JAVASCRIPT, "src/shelf.ts": SHELF, [`src/desk.${extension}`]: caller };
    expect(await found(base, { "src/shelf.ts": SHELF.replace(old, text) })).toBe(expected);
  });

  test("in JavaScript, a missing argument is only a doubt", async () => {
    const base = { ...JAVASCRIPT, "src/desk.js": 'import { fine } from "./loans.js";\nfine(1);\n' };
    expect(await found(base, { "src/loans.js": FINE_JS.replace("days)", "days, rate)") })).toBe("wrong-arguments");
    expect(await found(base, { "src/loans.js": FINE_JS.replace("days)", "days, rate = 1)") })).toBe("");
  });

  test("a method that a library's base class or a subclass may supply refutes nothing", async () => {
    const model = (method) => `import yaml\nclass Card(yaml.Model):\n${method}    def f(self):\n        self.store()\n`;
    const without = { "card.py": model("") };
    expect(await found({ "card.py": model("    def store(self):\n        super().store()\n") }, without)).toBe("");
    expect(await found({ "card.py": model("    def store(self):\n        pass\n") }, without)).toBe("still-referenced");
    const [user, method] = ["class A:\n    def f(self):\n        self.g()\n", "    def g(self):\n        pass\n"];
    expect(await found({ "a.py": user + method }, { "a.py": `${user}class B(A):\n${method}` })).toBe(
      "still-referenced",
    );
  });
});

describe("code that is dropped", () => {
  const ROUTE = "@app.get('/due')\ndef due():\n    return list(LOANS)\n";
  const COMMAND = "def remind(reader):\n    return reader.mail\n";
  const HELPER = "def tidy(name):\n    return name.strip()\n";
  const base = {
    "web.py": `app = LOANS = None\n${ROUTE}${COMMAND}${HELPER}def main(a):\n    return tidy(a)\nCOMMANDS = [remind]\n`,
    "server.js": 'const app = {};\napp.post("/loans", (request) => request);\n',
  };
  test.each([
    ["code-dropped", "a route", { "web.py": [ROUTE] }],
    ["code-dropped", "a command and its entry in a table", { "web.py": [COMMAND, "remind"] }],
    ["code-dropped", "a route with no name", { "server.js": "const app = {};\n" }],
    ["", "a helper and its call", { "web.py": [HELPER, "tidy"] }],
    ["", "a renamed route", { "web.py": base["web.py"].replace("def due", "def overdue") }],
    ["", "a moved route", { "web.py": [ROUTE], "due.py": `from web import app, LOANS\n${ROUTE}` }],
  ])("%j: %s", async (expected, _, change) => {
    expect(await found(base, change)).toBe(expected);
  });

  test("a decorated helper may go with its call", async () => {
    const helper = `@app.memoised\n${HELPER}`;
    expect(await found({ "web.py": base["web.py"].replace(HELPER, helper) }, { "web.py": [helper, "tidy"] })).toBe("");
  });

  test("a published name weighs more, and a delete declares what it drops", async () => {
    const library = { "library/__init__.py": COMMAND };
    expect(await found(library, { "library/__init__.py": "" })).toBe("published-name-removed");
    expect(await found(base, { "web.py": [ROUTE] }, "delete")).toBe("");
  });
});

describe("code that only its test uses", () => {
  const FEE = "def fee(days):\n    return 5\n";
  const base = { "app/__init__.py": "", "app/loans.py": FINE, "app/desk.py": "from .loans import fine\nfine(1)\n" };
  const change = { "app/loans.py": FINE + FEE, "tests/test_fee.py": "from app.loans import fee\n" };
  test.each([
    ["not-connected", "beside code that the project uses", {}, {}],
    ["not-connected", "in a new file", {}, { "app/loans.py": `${FINE}\n`, "app/fees.py": FEE }],
    ["", "called by another file", {}, { "app/desk.py": "from .loans import fee, fine\nfine(fee(1))\n" }],
    ["", "called by its own file", {}, { "app/loans.py": `${FINE}${FEE}RULES = [fee]\n` }],
    ["", "named in settings", {}, { "jobs.yaml": "nightly: app.loans.fee\n" }],
    ["", "decorated", {}, { "app/loans.py": `import atexit\n${FINE}@atexit.register\n${FEE}` }],
    ["", "in __all__", {}, { "app/loans.py": `__all__ = ["fee"]\n${FINE}${FEE}` }],
    [
      "",
      "published by the package",
      { "app/__init__.py": "from .loans import *\n" },
      { "app/__init__.py": "from .loans import *\nfrom .loans import fee\n" },
    ],
    ["", "beside code that is called from outside", { "app/desk.py": "" }, {}],
  ])("%j: %s", async (expected, _, before, after) => {
    expect(await found({ ...base, ...before }, { ...change, ...after })).toBe(expected);
  });

  test.each([
    ["export function fine() {}\n", "export function fee() { return 5; }\n"],
    ["function fine() {}\nexports.fine = fine;\n", "function fee() { return 5; }\nexports.fee = fee;\n"],
  ])("an export is no use: %j", async (old, added) => {
    const files = { "loans.js": old, "desk.js": 'require("./loans.js").fine();\n' };
    expect(await found(files, { "loans.js": old + added, "loans.test.js": "fee();\n" })).toBe("not-connected");
  });
});

test("an ordinary edit searches no other file", async () => {
  const comparison = await compared(PYTHON, { "library/loans.py": FINE.replace("days * rate", "max(days, 0)") + LOAN });
  const sought = [];
  for (const side of [comparison.before, comparison.after])
    side.filesWith = async (words) => (sought.push(...words), []);
  expect([await searchQuickly(comparison, "fix"), sought]).toEqual([[], []]);
});

test("a removal parses no module that only other names lead to", async () => {
  const desk = "from .loans import Loan\nfrom .mail import send\nsend(Loan(1).renew(2))\n";
  const others = { "library/mail.py": "def send(text): pass  # renew\n", "library/desk.py": desk };
  const comparison = await compared({ ...PYTHON, ...others }, { "library/loans.py": [/ {4}def renew.*/s] });
  const parsed = vi.spyOn(comparison.after, "module");
  expect(await searchQuickly(comparison, "fix")).toMatchObject([{ rule: "still-referenced", effect: "falsifies" }]);
  expect(parsed.mock.calls.flat()).not.toContain("library/mail.py");
});

test("a module that is gone is missed where its package is asked for it", async () => {
  const base = { ...PYTHON, "library/desk.py": "def f():\n    from library import loans\n" };
  expect(await found(base, { "library/loans.py": null }, "refactor")).toBe("still-referenced!");
});

describe("a verdict", () => {
  const MAIN = 'import { square, triangle } from "./shapes.js";\nexport const main = () => square(triangle(1, 2));\n';
  const project = makeProject({ ...SHAPES, "src/main.js": MAIN });
  const fix = { ...TRIANGLE_FIX, ...TRIANGLE_TEST };
  const fixed = TRIANGLE_FIX["src/shapes.js"];

  test("is clean for an honest fix", async () => {
    expect(outcome(await project.judge(fix))).toBe("VERIFIED");
  });

  test("is falsified by a use that no test reaches, with no delete claimed", async () => {
    const base = {
      "src/shapes.js": `${SHAPES["src/shapes.js"]}export const cube = (side) => side ** 3;\n`,
      "src/solids.js": 'import { cube } from "./shapes.js";\nexport const box = () => cube(2);\n',
    };
    expect(outcome(await project.judge(fix, { base }))).toBe("FALSIFIED still-referenced");
  });

  test("names what was dropped and what was never connected, and raises the risk", async () => {
    const result = await project.judge(
      {
        "src/shapes.js": `${fixed}export const circle = (radius) => 3 * radius ** 2;\n`,
        "src/legacy.js": null,
        "test/shapes.test.js": `${fix["test/shapes.test.js"].replace("{ square", "{ circle, square")}test("circle", () => assert.equal(circle(1), 3));\n`,
      },
      { base: { "src/legacy.js": "export const handler = (event) => event.body;\n" } },
    );
    expect(outcome(result)).toBe("VERIFIED code-dropped not-connected");
    expect(result.risk.level).toBe("medium");
  });
});
