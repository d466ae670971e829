import { beforeAll, describe, expect, test } from "vitest";
import { has } from "../support/needs.js";
import { testBed } from "../support/runners.js";

const goFile = (name, body, imports = "") => `package ${name}\nimport ("testing"; ${imports})\n${body}\n`;

describe.runIf(has("go"))("go test", () => {
  let bed;
  beforeAll(async () => {
    bed = await testBed({
      "svc/go.mod": "module example.com/svc\n\ngo 1.20\n",
      "svc/sum.go": "package svc\nfunc Sum(a, b int) int { return a + b }\n",
      "svc/sum_test.go": goFile(
        "svc",
        `func TestRows(t *testing.T) {
  t.Log("starting")
  t.Run("small", func(t *testing.T) {})
  t.Run("with carry", func(t *testing.T) { t.Errorf("Sum(9, 1) = %d, want %d", Sum(9, 1), 11) })
}
func TestBoth(t *testing.T) {
  t.Run("row", func(t *testing.T) { t.Fail() })
  t.Error("its own")
}
func TestLater(t *testing.T) { t.Skip() }`,
      ),
      "svc/more_test.go": goFile("svc", "func TestMore(t *testing.T) {}"),
    });
  });

  test("reports tests and subtests in the files that declare them", async () => {
    const run = await bed.run({}, { command: "go test -failfast ./..." });
    expect(run.runner).toBe("go test");
    expect(run.states).toEqual({
      "svc/more_test.go::TestMore": "passed",
      "svc/sum_test.go::TestRows": "passed",
      "svc/sum_test.go::TestRows::small": "passed",
      "svc/sum_test.go::TestRows::with_carry": "failed",
      "svc/sum_test.go::TestBoth": "failed",
      "svc/sum_test.go::TestBoth::row": "failed",
      "svc/sum_test.go::TestLater": "skipped",
    });
    expect(run.test("with_carry")).toMatchObject({
      line: 3,
      message: "sum_test.go:6: Sum(9, 1) = 10, want 11",
      compared: ["10", "11"],
    });
    expect(run.log).toContain("--- FAIL: TestBoth");
  });

  test("runs what a panic, an exit or another package's errors would have cut off", async () => {
    const run = await bed.run(
      {
        "svc/bad/bad_test.go": goFile("bad", "func TestBad(t *testing.T) { absent() }"),
        "svc/more_test.go": goFile(
          "svc",
          `func TestTable(t *testing.T) {
  t.Run("panics", func(t *testing.T) { panic("boom") })
  t.Run("next", func(t *testing.T) {})
}
func TestLeaves(t *testing.T) { os.Exit(3) }
func TestLast(t *testing.T) {}`,
          '"os"',
        ),
      },
      { files: ["svc/more_test.go", "svc/bad/bad_test.go"] },
    );
    expect(run.states).toEqual({
      "svc/bad": "load failed",
      "svc/more_test.go::TestTable": "passed",
      "svc/more_test.go::TestTable::panics": "failed crashed",
      "svc/more_test.go::TestTable::next": "passed",
      "svc/more_test.go::TestLeaves": "failed crashed",
      "svc/more_test.go::TestLast": "passed",
    });
    expect(run.test("panics").message).toMatch(/^panic: boom[^]*more_test.go:4/);
    expect(run.test("svc/bad").message).toMatch(/^svc\/bad\/bad_test.go:3:\d+: undefined: absent/);
  });
});
