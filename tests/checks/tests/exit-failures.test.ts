// Failures outside any test, which a run of some files does not report.
import { expect, test } from "vitest";
import { has } from "../../support/needs.js";
import { makeProject, outcome } from "../../support/project.js";

const UNDER_MOCHA = {
  check: "npx mocha",
  source: "sums.js",
  files: {
    "package.json": "{}",
    "sums.js": "exports.add = (a, b) => a + b;\nexports.limit = 1;\n",
    "test/a.test.js": 'it("is apart", () => {});\n',
    "test/sums.test.js": `const assert = require("assert");
const { add, limit } = require("../sums.js");
describe("sums", () => {
  it("adds", () => assert.equal(add(1, 2), 3));
  after(() => assert.equal(limit, 1));
});
`,
  },
};
const UNDER_GO = {
  check: "go test ./...",
  source: "sums/sums.go",
  files: {
    "go.mod": "module shop\n\ngo 1.20\n",
    "sums/sums.go": "package sums\n\nvar limit = 1\n\nfunc Add(a, b int) int { return a + b }\n",
    "sums/sums_test.go": `package sums

import (
	"os"
	"testing"
)

func TestMain(m *testing.M) {
	os.Exit(m.Run() + limit - 1)
}

func TestAdds(t *testing.T) {
	if Add(1, 2) != 3 {
		t.Fail()
	}
}
`,
  },
};

const breakingTeardown = (source) => ({ [source]: ["limit = 1", "limit = 2"] });

test.each([UNDER_MOCHA, ...(has("go") ? [UNDER_GO] : [])])(
  "under $check, an old failure after the tests is not blamed on a change, though the baseline is cached",
  async ({ check, source, files }) => {
    const project = makeProject(files, { runners: true });
    for (const sum of ["b + a", "b + a + 0"]) {
      const options = { base: breakingTeardown(source), checks: [check] };
      expect(outcome(await project.judge({ [source]: ["a + b", sum] }, options))).toBe("VERIFIED old-failure");
    }
  },
);

test("a new failure after the tests is a regression", async () => {
  const { check, source, files } = UNDER_MOCHA;
  const result = await makeProject(files, { runners: true }).judge(breakingTeardown(source), { checks: [check] });
  expect(outcome(result)).toBe("FALSIFIED regression");
});
