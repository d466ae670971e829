import { describe, expect, test } from "vitest";
import { resolve } from "../../src/checks/references/rules/resolve.js";
import { searchReferences } from "../../src/checks/references/search.js";
import { compared } from "../support/comparison.js";
import { makeProject, outcome } from "../support/project.js";
import { SHAPES } from "../support/samples.js";

const search = async (base, change) => searchReferences(await compared(base, change), "full");

async function use(base, change) {
  const { references } = await search(base, change);
  return references.length === 0 ? "none" : references.some(({ doubt }) => doubt === null) ? "certain" : "possible";
}

describe("Python", () => {
  const FINE = "def fine(days):\n    return days * 20\n";
  const RENEW = "    def renew(self):\n        return 14\n";
  const LIBRARY = { "library/__init__.py": "", "library/loans.py": `${FINE}\nclass Loan:\n    limit = 3\n${RENEW}` };

  test.each([
    ["certain", "from library.loans import fine"],
    ["certain", "from .loans import fine as charge"],
    ["certain", "from .loans import *\ndef f():\n    return fine(1)"],
    ["certain", "from . import loans\ndef f():\n    return loans.fine(1)"],
    ["certain", "import library.loans\ndef f():\n    return library.loans.fine"],
    ["certain", "import library.loans as l\nTABLE = {'a': l.fine}"],
    ["certain", "def f():\n    from library import loans\n    m = loans\n    return f'{m.fine(1)}'"],
    ["certain", "import importlib\ndef f():\n    return importlib.import_module('library.loans').fine(1)"],
    ["possible", "from . import loans\ndef f():\n    return getattr(loans, 'fine')(1)"],
    ["possible", "from . import loans\ndef f(name):\n    return getattr(loans, name)(1)"],
    ["possible", "from . import loans\ndef f(end):\n    return vars(loans)['fi' + end]"],
    ["possible", "JOBS = ['library.loans.fine']"],
    ["possible", "NAMES = ['fine']\ndef f(module):\n    return [getattr(module, name) for name in NAMES]"],
    ["none", "from . import loans\ndef f(kind):\n    return getattr(loans, f'report_{kind}')"],
    ["none", "from . import loans\ndef fine():\n    return 1\nx = fine()"],
    ["none", "from .loans import *\ndef f(fine):\n    return fine + g(fine=1)"],
    ["none", "from .loans import *\ndef f(rows):\n    return [fine for fine in rows]"],
    ["none", "from . import loans\ndef f(member):\n    return member.fine"],
    ["none", "from parking import fine\nfine()"],
    [
      "none",
      "from . import loans\n# fine(1)\ndef f():\n    '''Once called fine.'''\n    return {'fine': 'a fine day'}",
    ],
  ])("%s: %j", async (expected, text) => {
    expect(await use({ ...LIBRARY, "library/desk.py": text }, { "library/loans.py": [FINE] })).toBe(expected);
  });

  test.each([
    ["certain", "def total(days):\n    return fine(days)"],
    ["certain", "def total(fine=fine):\n    return fine"],
    ["certain", "__all__ = ['fine']"],
    ["certain", "class Desk:\n    def fine(self):\n        return fine(1)"],
    ["possible", "def call(name):\n    return globals()[name]()"],
    ["none", "class Desk:\n    def fine(self):\n        return self.fine()"],
    ["none", "def total(days):\n    fine = days\n    return fine"],
    ["none", "def total(path):\n    with open(path) as fine:\n        return fine.read()"],
  ])("in the same module, %s: %j", async (expected, text) => {
    expect(await use({ "loans.py": `${FINE}\n${text}\n` }, { "loans.py": [FINE] })).toBe(expected);
  });

  test.each([
    ["certain", "from .loans import Loan\ndef f():\n    return Loan().renew()"],
    ["certain", "from .loans import Loan\ndef f(loan: 'Loan | None'):\n    return loan.renew()"],
    ["certain", "from .loans import Loan\nclass Long(Loan):\n    def f(self):\n        return self.renew()"],
    ["certain", "from .loans import Loan\nclass Long(Loan):\n    def renew(self):\n        return super().renew()"],
    [
      "certain",
      "from .loans import Loan\nclass Desk:\n    def __init__(self):\n        self.loan = Loan()\n    def renew(self):\n        return self.loan.renew()",
    ],
    ["possible", "def f(thing):\n    return thing.renew()"],
    ["possible", "def f(thing, end):\n    return getattr(thing, 're' + end)()"],
    [
      "none",
      "from .loans import Loan\nclass Card:\n    def renew(self):\n        pass\ndef f(card: Card):\n    return card.renew(), Card().renew()",
    ],
    ["none", "class Card:\n    def renew(self):\n        pass\ndef f(card):\n    return card.renew()"],
    ["none", "import leases\nleases.Lease().renew()"],
  ])("a method, %s: %j", async (expected, text) => {
    expect(await use({ ...LIBRARY, "library/desk.py": text }, { "library/loans.py": [RENEW] })).toBe(expected);
  });

  test.each([
    ["certain", "pyproject.toml", '[project.scripts]\nfine = "library.loans:fine"'],
    ["possible", "jobs.yaml", "nightly: library.loans.fine"],
    ["none", "jobs.yaml", "weather: fine"],
    ["none", "CHANGELOG.md", "Removed library.loans.fine"],
  ])("%s in %s", async (expected, path, text) => {
    expect(await use({ ...LIBRARY, [path]: text }, { "library/loans.py": [FINE] })).toBe(expected);
  });

  test("a use is followed through a re-export that went with the definition, which was published", async () => {
    const base = {
      ...LIBRARY,
      "library/__init__.py": "from .loans import fine as charge\n",
      "app.py": "import library\nlibrary.charge(1)\n",
    };
    const comparison = await compared(base, { "library/loans.py": [FINE], "library/__init__.py": "" });
    const { references } = await searchReferences(comparison, "full");
    expect(references).toEqual([{ path: "app.py", line: 2, subject: "charge", doubt: null }]);
    const fine = { file: "library/loans.py", name: "fine", owner: null };
    expect(await comparison.before.publisherOf(fine)).toBe("library/__init__.py");
  });

  test("a module, an import, an inner function and a constant can each be missed", async () => {
    expect(
      await use({ ...LIBRARY, "app.py": "def f():\n    import library.loans\n" }, { "library/loans.py": null }),
    ).toBe("certain");
    expect(await use({ ...LIBRARY, "app.py": "from library import loans\n" }, { "library/loans.py": null })).toBe(
      "certain",
    );
    expect(await use({ "a.py": "import os\ndef f():\n    return os.sep\n" }, { "a.py": ["import os\n"] })).toBe(
      "certain",
    );
    expect(
      await use({ "a.py": "def f():\n    def g(): pass\n    return g()\n" }, { "a.py": ["    def g(): pass\n"] }),
    ).toBe("certain");
    expect(await use({ "a.py": "RATE = 2\ndef f():\n    return RATE\n" }, { "a.py": ["RATE = 2\n"] })).toBe("certain");
  });

  test("a module that a computed import can reach may be in use", async () => {
    const base = {
      "app/formats/pdf.py": "x = 1\n",
      "app/old.py": "x = 1\n",
      "app/load.py": "def f(name):\n    return import_module(f'app.formats.{name}')\n",
    };
    expect(await use(base, { "app/formats/pdf.py": null })).toBe("possible");
    expect(await use(base, { "app/old.py": null })).toBe("none");
  });

  test("a definition that moved, and imports in a circle, leave nothing dangling", async () => {
    const base = { "a.py": `from b import *\n${FINE}`, "b.py": "from a import *\n", "c.py": "from a import fine\n" };
    expect(await use(base, { "a.py": [FINE], "b.py": `from a import *\n${FINE}` })).toBe("none");
    expect(await use(base, { "a.py": [FINE] })).toBe("certain");
  });
});

describe("JavaScript and TypeScript", () => {
  const FINE = "export function fine(days: number) {\n  return days * 20;\n}\n";
  const RENEW = "  renew() {\n    return 14;\n  }\n";
  const LIBRARY = {
    "package.json": '{ "name": "library", "main": "dist/index.js" }',
    "tsconfig.json": '{ "compilerOptions": { /* aliases */ "paths": { "@/*": ["./src/*"], }, } }',
    "src/index.ts": 'export * from "./loans.js";\n',
    "src/loans.ts": `${FINE}export class Loan {\n${RENEW}}\n`,
  };

  test.each([
    ["certain", 'import { fine as charge } from "./loans.js";'],
    ["certain", 'import { fine } from "./index";'],
    ["certain", 'import { fine } from "library";'],
    ["certain", 'import { fine } from "@/loans";'],
    ["certain", 'export { fine } from "./loans";'],
    ["certain", 'import * as loans from "./loans";\nexport const f = () => loans?.fine(1);'],
    ["certain", 'import * as loans from "./loans";\nexport const f = () => loans["fine"](1);'],
    ["certain", 'export async function f() {\n  const { fine } = await import("./loans");\n}'],
    ["certain", 'export const f = () => require("./loans").fine(1);'],
    ["possible", 'import * as loans from "./loans";\nexport const f = (name: string) => (loans as any)[name]();'],
    ["possible", 'import * as all from ".";\nexport const f = () => Object.values(all);'],
    ["none", 'import * as loans from "./loans";\nexport const f = (kind: string) => loans[`report${kind}`];'],
    ["none", 'import { fine } from "parking";\nfine();'],
    [
      "none",
      'import { Loan } from "./loans";\nconst fine = 1; // fine(1)\nexport const f = (o) => ({ fine, x: o.fine, y: "fine" });',
    ],
  ])("%s: %j", async (expected, text) => {
    expect(await use({ ...LIBRARY, "src/desk.ts": text }, { "src/loans.ts": [FINE] })).toBe(expected);
  });

  test.each([
    ["certain", "export const all = [1].map(fine);"],
    ["certain", "export const table = { fine };"],
    ["certain", "export default fine;"],
    ["certain", "export { fine as charge };"],
    ["certain", "type Fine = ReturnType<typeof fine>;"],
    ["certain", "export function f() {\n  { const fine = 1; }\n  return `${fine(1)}`;\n}"],
    ["none", "export function f({ fine }: { fine: number }) {\n  return fine;\n}"],
    [
      "none",
      "export function f(rows) {\n  for (const fine of rows) g(fine);\n  if (rows) { var fine = 1; }\n  return fine;\n}",
    ],
    ["none", "export class Desk {\n  fine(): number { return this.fine(); }\n}\ntype F = (fine: number) => void;"],
  ])("in the same module, %s: %j", async (expected, text) => {
    expect(await use({ "loans.ts": `${FINE}${text}\n` }, { "loans.ts": [FINE] })).toBe(expected);
  });

  test.each([
    ["certain", 'import { Loan } from "./loans";\nconst loan = new Loan();\nloan.renew();'],
    [
      "certain",
      'import { Loan } from "./loans";\nclass Desk {\n  constructor(private loan: Loan) {}\n  renew() { this.loan.renew(); }\n}',
    ],
    [
      "certain",
      'import { Loan } from "./loans";\nclass Long extends Loan {\n  f() { return [1].map(() => this.renew()); }\n}',
    ],
    ["possible", "export const f = (thing) => thing.renew();"],
    [
      "none",
      'import { Loan } from "./loans";\nclass Card { renew() {} }\nexport const f = (card: Card) => card.renew();',
    ],
  ])("a method, %s: %j", async (expected, text) => {
    expect(await use({ ...LIBRARY, "src/desk.ts": text }, { "src/loans.ts": [RENEW] })).toBe(expected);
  });

  test.each([
    ["certain", "function fine() {}\nmodule.exports = { fine };\n", ["function fine() {}\n"]],
    ["certain", "function fine() {}\nmodule.exports = { fine, other: 1 };\n", ["function fine() {}\n", "fine, "]],
    ["certain", "exports.fine = function () {};\nexports.other = 1;\n", ["exports.fine = function () {};\n"]],
    ["certain", "module.exports = {\n  fine() {},\n  other: 1,\n};\n", ["  fine() {},\n"]],
    ["none", "exports.fine = () => 1;\nexports.other = 1;\n", ["exports.other = 1;\n"]],
  ])("CommonJS, %s: %j", async (expected, text, cuts) => {
    expect(
      await use(
        { "loans.js": text, "desk.js": 'const loans = require("./loans");\nloans.fine();\n' },
        { "loans.js": cuts },
      ),
    ).toBe(expected);
  });

  test("components, default exports, whole files and manifests", async () => {
    const view = "function Badge() {}\nfunction label() {}\nexport const View = () => <label><Badge /></label>;\n";
    expect(await use({ "v.jsx": view }, { "v.jsx": ["function Badge() {}\n"] })).toBe("certain");
    expect(await use({ "v.jsx": view }, { "v.jsx": ["function label() {}\n"] })).toBe("none");
    const files = {
      "a.js": "export default function () {}\nexport const b = 1;\n",
      "c.js": 'import a from "./a.js";\n',
    };
    expect(await use(files, { "a.js": ["export default function () {}\n"] })).toBe("certain");
    expect(await use(files, { "a.js": null })).toBe("certain");
    expect(await use(files, { "a.js": null, "c.js": null })).toBe("none");
    expect(await use(LIBRARY, { "src/index.ts": null })).toBe("certain");
    expect(
      await use(
        { ...LIBRARY, "src/A.vue": '<script>import { fine } from "./loans"</script>' },
        { "src/loans.ts": [FINE] },
      ),
    ).toBe("possible");
  });

  test("a name is published only if the entry point of a public package offers it", async () => {
    const published = async (more) =>
      (await compared({ ...LIBRARY, ...more }, {})).before.publisherOf({
        file: "src/loans.ts",
        name: "fine",
        owner: null,
      });
    expect(await published({})).toBe("src/index.ts");
    expect(await published({ "src/index.ts": 'export { Loan } from "./loans.js";\n' })).toBeNull();
    expect(await published({ "package.json": '{ "private": true, "main": "dist/index.js" }' })).toBeNull();
  });
});

describe("a delete", () => {
  const project = makeProject({
    ...SHAPES,
    "src/shapes.js": `${SHAPES["src/shapes.js"]}\nfunction cube(side) {\n  return side ** 3;\n}\n`,
  });
  const change = { "src/shapes.js": ["\nfunction cube(side) {\n  return side ** 3;\n}\n", ""] };

  test("is verified when nothing uses what it removes", async () => {
    expect(outcome(await project.judge(change, { intent: "delete" }))).toBe("VERIFIED");
  });

  test("is falsified by a use that no test reaches", async () => {
    const base = { "src/shapes.js": ["return base * height", "return base < 0 ? cube(base) : base * height"] };
    const result = await project.judge(change, { intent: "delete", base });
    expect(outcome(result)).toBe("FALSIFIED still-referenced");
    expect(result.verification.findings[0]).toMatchObject({ path: "src/shapes.js", line: 2 });
  });

  test("is unproven in a language that is not searched", async () => {
    const { verification } = await project.judge(
      { "src/old.rb": null },
      { intent: "delete", base: { "src/old.rb": "def old; end\n" } },
    );
    expect(verification.status).toBe("UNPROVEN");
    expect(verification.not_checked.join()).toContain("src/old.rb");
  });
});

test("following every name of a module reads each definition a fixed number of times", async () => {
  const COUNT = 500;
  let reads = 0;
  const definitions = Array.from({ length: COUNT }, (_, at) => ({
    kind: "function",
    get name() {
      reads++;
      return `f${at}`;
    },
  }));
  const program = { module: async () => ({ definitions, exports: null, stars: [] }) };
  for (const [at, definition] of definitions.entries())
    expect((await resolve(program, "m.py", { from: "", names: [`f${at}`] })).definition === definition).toBe(true);
  expect(reads).toBeLessThan(3 * COUNT);
});
