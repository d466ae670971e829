import { expect, test } from "vitest";
import { has } from "../../support/needs.js";
import { makeProject } from "../../support/project.js";
import { SHAPES } from "../../support/samples.js";

const named = ({ verification }) => [
  verification.status,
  ...verification.findings.map((one) => (one.rule === "vacuous-test" ? one.test : one.rule)),
];

test.runIf(has("python3"))("in Python, only the tests that broken code would not fail are named", async () => {
  const project = makeProject({
    "pytest.ini": "",
    "cart.py": `LIMITS = {"items": 9}


class Store:
    def get(self, key):
        return key


def total(prices):
    """The sum."""
    return sum(prices)


def label(name):
    return name.title()
`,
    "test_old.py": "import cart\n\n\ndef test_total():\n    assert cart.total([1]) == 1\n",
  });
  const tests = {
    mocks_its_subject: 'monkeypatch.setattr(cart, "total", lambda _: 3)\n    assert cart.total([1, 2]) == 3',
    never_gets_there: "for prices in []:\n        assert cart.total(prices) == 0",
    of_old_code: 'assert cart.label("tea") == "Tea"',
    only_raises: "with pytest.raises(BaseException):\n        cart.total(None)",
    of_a_constant: 'assert cart.LIMITS.get("items") == 9',
    of_a_name: "assert callable(cart.total)",
  };
  const text = Object.entries(tests).map(([name, body]) => `\n\ndef test_${name}(monkeypatch):\n    ${body}\n`);
  const result = await project.judge({
    "cart.py": ["sum(prices)", "sum(prices, 0)"],
    "test_new.py": `import pytest\n\nimport cart\n${text.join("")}`,
  });
  expect(named(result)).toEqual(["VERIFIED", "test_mocks_its_subject", "test_never_gets_there"]);
  expect(result.decision).toBe("review");
});

test("in JavaScript, a test that swallows its failure is named, and one that expects an error is not", async () => {
  const tests = `test("swallows", () => {
  try {
    assert.equal(square(2), 5);
  } catch {}
});
test("throws", () => assert.throws(() => square(1n + 1)));
test("checks", () => assert.equal(square(2), 4));
`;
  const result = await makeProject(SHAPES).judge({ "test/shapes.test.js": SHAPES["test/shapes.test.js"] + tests });
  expect(named(result)).toEqual(["VERIFIED", "swallows"]);
  expect(result.verification.findings[0].message).toBe(
    'The new test "swallows" passes just as well when square does nothing but throw.',
  );
});
