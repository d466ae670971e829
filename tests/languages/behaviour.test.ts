import { describe, expect, test } from "vitest";
import { diffPlanFor } from "../../src/checks/behaviour/rules/plan.js";
import { idOf } from "../../src/core/behaviour/outline.js";
import { domainOf } from "../../src/languages/behaviour/domain.js";
import { dialectOf } from "../../src/languages/registry.js";

const outlines = async (files) =>
  new Map(
    await Promise.all(
      Object.entries(files).map(async ([path, text]) => [path, await dialectOf(path).outline(path, text)]),
    ),
  );

async function plan(before, edits, tested = []) {
  const after = Object.fromEntries(Object.entries({ ...before, ...edits }).filter(([, text]) => text !== null));
  const made = diffPlanFor({
    old: await outlines(before),
    now: await outlines(after),
    moved: new Map(),
    tested: new Set(tested),
  });
  return { ...made, targets: made.targets.map(({ role, now }) => `${role} ${idOf(now)}`), gone: made.gone.map(idOf) };
}

describe("what is compared", () => {
  test.each([
    ["a.py", "def f(x):\n    return (x + 1), 'a'\n", 'def f(x):\n    """Adds."""\n    # one\n    return x+1, "a"\n'],
    [
      "a.ts",
      "export function f(x) { return g(x, 'a') }",
      '// Calls.\nexport function f(x) {\n  return g(\n    x,\n    "a",\n  );\n}\n',
    ],
  ])("nothing, for comments and layout in %s", async (path, before, after) => {
    expect(await plan({ [path]: before }, { [path]: after })).toMatchObject({ changed: [], targets: [] });
  });

  test.each([
    ["a.py", "def f(x):\n    return (x + 1) * 2\n", "def f(x):\n    return x + 1 * 2\n"],
    ["a.py", "def f(x):\n    return (x,)\n", "def f(x):\n    return (x)\n"],
    ["a.py", "def f(x):\n    return d[x,]\n", "def f(x):\n    return d[x]\n"],
    [
      "a.py",
      "def f(x):\n    if x:\n        x = 1\n        return x\n",
      "def f(x):\n    if x:\n        x = 1\n    return x\n",
    ],
    ["a.py", "def f(x):\n    return f'{x} ({x})'\n", "def f(x):\n    return f'{x}, {x}'\n"],
    ["a.js", "export function f(x) { return [x, , 1]; }", "export function f(x) { return [x, 1]; }"],
    ["a.js", "export function f(x) { return (x?.a).b; }", "export function f(x) { return x?.a.b; }"],
    ["a.js", "export function f(x) { return `${x},`; }", "export function f(x) { return `${x};`; }"],
  ])("a function whose punctuation changed its meaning in %s: %j", async (path, before, after) => {
    expect((await plan({ [path]: before }, { [path]: after })).targets).toEqual([`nearest ${path}::f`]);
  });

  test("a constant, through the functions that read it in any module", async () => {
    const before = {
      "rates.py": "RATE = 2\n",
      "pay.py": "from rates import RATE as R\n\ndef pay(n):\n    return n * R\n\ndef other():\n    pass\n",
    };
    expect((await plan(before, { "rates.py": "RATE = 3\n" })).targets).toEqual(["nearest pay.py::pay"]);
  });

  test("a function that is untouched, where what it uses is gone", async () => {
    const rest = "def area(r):\n    return math.pi * r\n";
    expect((await plan({ "a.py": `import math\n${rest}` }, { "a.py": rest })).targets).toEqual(["nearest a.py::area"]);
  });

  test("a private helper through its callers, and by itself only as a last resort", async () => {
    const module = (step) =>
      `const add = (n) => n + ${step};\nfunction next(n) { return add(n); }\nfunction far(n) { return next(n); }\nmodule.exports = { next, far };`;
    expect((await plan({ "a.js": module(1) }, { "a.js": module(2) })).targets).toEqual([
      "private a.js::add",
      "nearest a.js::next",
      "caller a.js::far",
    ]);
  });

  test("a renamed or moved function with its successor", async () => {
    const before = { "a.py": "def old(n):\n    return n\n" };
    expect(await plan(before, { "a.py": "def new(n):\n    return n\n" })).toMatchObject({
      targets: ["nearest a.py::new"],
      gone: [],
      notes: [expect.stringContaining("now a.py::new")],
    });
    expect(
      (await plan(before, { "a.py": "from b import old\n", "b.py": "def old(n):\n    return +n\n" })).targets,
    ).toEqual(["nearest a.py::old"]);
  });

  test("a public function that is gone is a difference, unless only its own project used it", async () => {
    const before = {
      "a.ts": "export const one = () => 1;\n",
      "b.ts": 'import { one } from "./a";\nexport const two = () => one() + 1;\n',
    };
    const inlined = { "a.ts": "", "b.ts": "export const two = () => 2;\n" };
    expect(await plan(before, inlined)).toMatchObject({ gone: [], targets: ["nearest b.ts::two"] });
    expect((await plan(before, inlined, ["one"])).gone).toEqual(["a.ts::one"]);
  });
});

/** A shape in few words. */
function brief(shape) {
  const inner = {
    exactly: () => shape.value.text ?? shape.value.to?.name ?? JSON.stringify(shape.value.items),
    either: () => shape.options.map(brief).join("|"),
    sequence: () => `${shape.type}<${brief(shape.item)}>`,
    tuple: () => `(${shape.items.map(brief).join(" ")})`,
    mapping: () => `{${brief(shape.key)}=>${brief(shape.value)}}`,
    record: () =>
      `{${shape.fields.map(({ name, optional, shape: held }) => `${name}${optional ? "?" : ""}:${brief(held)}`).join(" ")}}`,
    built: () => shape.maker.name,
  }[shape.kind];
  return inner?.() ?? shape.kind;
}

test.each([
  [
    "a.py",
    "def f(a: 'Optional[list[int]]', *b: str, c: Literal['x', 2] = 'x'): pass",
    "{a:list<int>|None b?:list<string> c?:x|2}",
  ],
  [
    "a.py",
    "Row = tuple[str, float]\ndef f(a: dict[str, Row], b: date, c=object()): pass",
    "{a:{string=>(string float)} b:date}",
  ],
  ["a.py", "class P(TypedDict):\n    x: int\ndef f(a: P, b, c=1.5): return b.strip()", "{a:{x:int} b:string c?:float}"],
  [
    "a.ts",
    "function f(a: Array<string | null>, b?: [number, boolean], ...c: bigint[]) {}",
    "{a:list<string|null> b?:(float bool) c?:list<BigInt>}",
  ],
  [
    "a.ts",
    'interface A { x: 1 }\ninterface B extends A {\n  y?:\n    | "p"\n    | "q"\n}\nconst f = (a: Partial<A>, b: B) => 0',
    "{a:{x?:1} b:{x:1 y?:p|q}}",
  ],
  [
    "a.ts",
    "const f = (a: { [key: string]: Set<number> }, b: Record<'x', string>) => 0",
    "{a:{string=>set<float>} b:{x:string}}",
  ],
  [
    "a.js",
    "/**\n * @param {string[]} a\n * @param {number} [b]\n */\nexport function f(a, b, c = 2) {}",
    "{a:list<string> b?:float c?:int}",
  ],
  ["a.ts", "interface T { kids: T[]; up?: T }\nconst f = (a: T) => 0", "{a:{kids:list<{kids:[]}> up?:{kids:[]}}}"],
])("the domain of %s: %j", async (path, text, expected) => {
  const { definitions } = await dialectOf(path).outline(path, text);
  const lookup = (name) => definitions.get(name) && { path, definition: definitions.get(name) };
  expect(
    brief(domainOf(definitions.get("f").parameters, dialectOf(path), lookup, { seen: [], words: new Set() })),
  ).toBe(expected);
});

test("probes leave JavaScript's meaning and line numbers as they were", async () => {
  const text = `function f(xs) {
  let total = 0
  ;[1].forEach((n) => total += n)
  outer: for (const x of xs) for (let i = 0; i < 2; i++) if (x > 1) continue outer; else if (x) total++; else total--
  do total *= 2; while (total < 0)
  switch (total) { case 0: return "none"; default: total += (() => ({ n: 1 }))().n }
  return total
}`;
  const dialect = dialectOf("a.js");
  const probed = await dialect.exposed(await dialect.outline("a.js", text), text, true);
  const lines = new Set();
  let exposed;
  const bridge = { hit: (_, line) => lines.add(line), expose: (_, getters) => (exposed = getters.f()) };
  // oxlint-disable-next-line typescript/no-implied-eval -- running the rewritten text is the test
  new Function("__cbc", probed)(bridge);
  expect(exposed([1, 2, 1, 0])).toBe(7);
  expect([...lines]).toEqual([2, 3, 4, 5, 6, 7]);
});
