import { expect, test } from "vitest";
import { failureIn } from "../../src/core/forge/job-log.js";

const stamped = (prefix, lines) => lines.map((line) => `2030-01-01T10:00:00.1234567Z ${prefix}${line}`).join("\r\n");

test.each([
  [
    "GitHub",
    stamped("", [
      "##[group]Run npm ci",
      "npm warn: an error of no interest",
      "##[group]Run npm test",
      "##[endgroup]",
      "\u001b[31m6 is not 5\u001b[0m",
      "##[error]Process completed with exit code 1.",
      "Post job cleanup.",
    ]),
    "Run npm test\n6 is not 5\n##[error]Process completed with exit code 1.",
  ],
  [
    "GitLab",
    stamped("01O ", [
      "Fetching changes",
      "section_end:1:get_sources\r\u001b[0Ksection_start:1:step_script\r\u001b[0K$ npm test",
      "10%\r100%",
      "6 is not 5",
      "section_end:2:step_script\r\u001b[0K",
      "Uploading artifacts",
    ]),
    "$ npm test\n100%\n6 is not 5",
  ],
  ["a runner with no marks", "one\n\ntwo\n", "one\ntwo"],
])("of a log from %s, the step that failed is kept", (_, log, expected) => {
  expect(failureIn(log, 1000)).toBe(expected);
});

test("of a long step, the start, the first failure and the summary are kept", () => {
  const passes = Array.from({ length: 5000 }, (_, index) => `test_error[${index}] PASSED`);
  const log = ["$ pytest", ...passes, "E   assert 6 == 5", "x".repeat(9000), ...passes, "1 of 10001 is red"].join("\n");
  const kept = failureIn(log, 2000);
  expect(kept).toMatch(/^\$ pytest\n\[…\]\n[^]*assert 6 == 5\nx+…\n[^]*\[…\][^]*1 of 10001 is red$/);
  expect(kept.length).toBeLessThan(2100);
});
