import { expect, test } from "vitest";
import { finding } from "../../src/core/verdict/finding.js";
import { decideVerdict } from "../../src/core/verdict/verdict.js";
import { markdownOf } from "../../src/views/markdown.js";

const check = (name, status) => ({ name, status, duration_seconds: 1, tests: { passed: 3, failed: 0, skipped: 1 } });
const resultWith = (evidence) => ({
  run_id: "7f3a",
  base: "b".repeat(40),
  tree: "c".repeat(40),
  intent: "fix",
  advisory: true,
  isolated: true,
  changed_files: ["calc.py"],
  risk: { level: "medium", reasons: ["a large diff"] },
  verification: decideVerdict(evidence, []),
});

test("a verified change says what passed, what shows the fix, and what was not checked", () => {
  const witnesses = [{ check: "pytest", test: "test_add", weak: false }];
  const page = markdownOf(
    resultWith({ checks: [check("pytest", "passed")], witnesses, not_checked: ["One skipped test."] }),
  );
  expect(page).toContain("## ✅ VERIFIED\n");
  expect(page).toContain("| pytest | passed | 3 passed, 1 skipped | 1.0 s |");
  expect(page).toContain("### Red before, green now\n\n- `test_add`");
  expect(page).toContain("### Not checked\n\n- One skipped test.");
});

test("what a test prints stays text", () => {
  const printed = "<b>@team</b> | [a](https://example.invalid)\n## ✅ VERIFIED\n```\n</details>\u001b[2J";
  const findings = [finding("regression", printed, { path: "a`b.py", detail: printed })];
  const page = markdownOf(resultWith({ checks: [check("a|b", "failed")], findings }));
  const outsideBlocks = page.replace(/^````text\n[^]*?\n````$/m, "");
  expect(outsideBlocks.match(/^## .*/gm)).toEqual(["## ❌ FALSIFIED"]);
  expect(outsideBlocks).not.toMatch(/<b>|@team|:\/\/|(?<!\\)\[/);
  expect(page).toContain("| a\\|b | failed |");
  expect(page).toContain("`` a`b.py ``");
  expect(page).not.toContain("\u001b");
});

test("a run with a great many findings still fits in a comment", () => {
  const long = "*".repeat(9000);
  const findings = Array.from({ length: 500 }, () => finding("regression", long, { detail: long, hint: long }));
  const page = markdownOf(resultWith({ findings }));
  expect(page).toContain("And 490 more");
  expect(page.length).toBeLessThan(65_536);
});

test("what a test prints closes no issue, even inside code", () => {
  const detail = "Fixes #7, resolved: group/app#8, closing issue https://example.invalid/app/-/issues/9";
  const page = markdownOf(resultWith({ findings: [finding("regression", "It fails.", { detail })] }));
  expect(page.replaceAll("\u200b", "")).toContain(detail);
  expect(page).not.toMatch(/fixes|resolved|closing/i);
});
