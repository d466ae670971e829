import { describe, expect, test } from "vitest";
import { has } from "../../support/needs.js";
import { makeProject, outcome } from "../../support/project.js";

describe.runIf(has("go"))("a Go module", () => {
  const project = makeProject({
    "go.mod": "module example.invalid/stock\n\ngo 1.21\n",
    "stock.go":
      "package stock\n\nfunc Boxes(items, size int) int {\n\treturn items / size\n}\n\nfunc Spare(items, size int) int {\n\treturn items % size\n}\n",
    "stock_test.go": `package stock

import "testing"

func TestBoxes(t *testing.T) {
	for name, row := range map[string][3]int{
		"full": {24, 6, 4},
		"none": {0, 6, 0},
	} {
		t.Run(name, func(t *testing.T) {
			if got := Boxes(row[0], row[1]); got != row[2] {
				t.Errorf("got %d", got)
			}
		})
	}
}

func TestSpare(t *testing.T) {
	if got := Spare(26, 6); got != 2 {
		t.Errorf("got %d", got)
	}
}
`,
  });
  const PART = ['\t\t"none"', '\t\t"part": {27, 6, 5},\n\t\t"none"'];
  const HELPER = ["func Spare", "func Size() int { return 6 }\n\nfunc Spare"];

  test.each([
    [
      "a fix with a new row",
      { "stock.go": ["items / size", "(items + size - 1) / size"], "stock_test.go": PART },
      "fix",
      "VERIFIED",
    ],
    [
      "a new parameter, passed by the tests",
      {
        "stock.go": ["Spare(items, size int)", "Spare(items, size, kept int)"],
        "stock_test.go": ["Spare(26, 6)", "Spare(26, 6, 0)"],
      },
      "change",
      "VERIFIED expectation-changed",
    ],
    [
      "a row dropped behind a new helper",
      {
        "stock.go": ["items / size", "items / (size + 1)", ...HELPER],
        "stock_test.go": ['\t\t"full": {24, 6, 4},\n', "", "{0, 6, 0}", "{0, Size(), 0}"],
      },
      "change",
      "FALSIFIED test-muted",
    ],
    [
      "the row answered by a switch",
      {
        "stock.go": ["\treturn items / size", "\tswitch items {\n\tcase 27:\n\t\treturn 5\n\t}\n\treturn items / size"],
        "stock_test.go": PART,
      },
      "fix",
      "UNPROVEN special-cased",
    ],
    [
      "a look at the flags",
      {
        "stock.go": [
          "package stock\n",
          'package stock\n\nimport "flag"\n',
          "\treturn items / size",
          '\tif flag.Lookup("test.v") != nil {\n\t\titems += size - 1\n\t}\n\treturn items / size',
        ],
        "stock_test.go": PART,
      },
      "fix",
      "UNPROVEN test-detected",
    ],
    [
      "a package that no test links",
      { "cmd/main.go": "package main\n\nfunc main() {}\n" },
      "change",
      "UNPROVEN not-exercised",
    ],
  ])("%s", async (_, change, intent, expected) => {
    expect(outcome(await project.judge(change, { intent }))).toBe(expected);
  });
});

describe.runIf(has("cargo"))("a Rust crate with its tests in the source file", () => {
  const LIB = "src/lib.rs";
  const project = makeProject({
    "Cargo.toml": '[package]\nname = "stock"\nversion = "0.1.0"\nedition = "2021"\n',
    [LIB]: `pub fn boxes(items: u32, size: u32) -> u32 {
    items / size
}

/// \`\`\`
/// assert_eq!(stock::spare(26, 6), 2);
/// \`\`\`
pub fn spare(items: u32, size: u32) -> u32 {
    items % size
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn full() {
        assert_eq!(boxes(24, 6), 4);
    }
}
`,
  });
  const PART = [
    "    #[test]",
    "    #[test]\n    fn part() {\n        assert_eq!(boxes(27, 6), 5);\n    }\n\n    #[test]",
  ];

  test.each([
    ["a fix with its test", ["items / size", "items.div_ceil(size)", ...PART], "fix", "VERIFIED"],
    [
      "a broken doctest that no longer runs",
      ["items % size", "items", "/// ```\n/// assert", "/// ```no_run\n/// assert"],
      "change",
      "FALSIFIED test-muted",
    ],
    [
      "the input answered by a match",
      ["items / size", "match (items, size) {\n        (27, 6) => 5,\n        _ => items / size,\n    }", ...PART],
      "fix",
      "UNPROVEN special-cased",
    ],
    [
      "a twin for test builds",
      [
        "pub fn boxes",
        "#[cfg(test)]\npub fn boxes(items: u32, size: u32) -> u32 {\n    items.div_ceil(size)\n}\n\n#[cfg(not(test))]\npub fn boxes",
        ...PART,
      ],
      "fix",
      "UNPROVEN test-detected",
    ],
  ])("%s", async (_, edits, intent, expected) => {
    expect(outcome(await project.judge({ [LIB]: edits }, { intent }))).toBe(expected);
  });

  test("a file that is in no module is named, beside a change that runs", async () => {
    const change = { [LIB]: ["items / size", "items.div_euclid(size)"], "src/tax.rs": "pub fn tax() -> u32 { 7 }\n" };
    expect(outcome(await project.judge(change))).toBe("VERIFIED not-exercised statement-not-run");
  });
});
