import fc from "fast-check";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { parseFile } from "../../src/config/document.js";
import { Task } from "../../src/config/task-file.js";
import { UsageError } from "../../src/core/errors.js";
import { damage, garbled, holds, phrase, some, word } from "./inputs.js";

const task = fc.record(
  {
    prompt: some(phrase, 3).map((lines) => lines.join("\n")),
    title: phrase,
    retry_budget: fc.integer({ min: 1, max: 9 }),
    tags: some(fc.oneof(word, fc.constantFrom("3.10", "007", "no", "null"))),
    oracles: some(fc.record({ command: phrase }), 2),
    verification: fc.record({ coverage_enabled: fc.boolean() }),
  },
  { requiredKeys: ["prompt"] },
);
const saved = fc.constantFrom(
  (value) => stringify(value),
  (value) => `\uFEFF${stringify(value).replaceAll("\n", "\r\n")}`,
  (value) => stringify(value, { collectionStyle: "flow" }),
  (value) => stringify(value).replace(/^\w+:/gm, (key) => key.toUpperCase().replace("_", "-")),
  (value) => JSON.stringify(value, null, "\t"),
);

test("a task is read back, however it was saved", () => {
  holds(task, saved, (value, save) => {
    expect(parseFile(save(value), "task.yaml", Task)).toMatchObject(value);
  });
});

test("a garbled task is read, or refused with the file's name", () => {
  const outcomeOf = (text) => {
    try {
      return parseFile(text, "task.yaml", Task).prompt && "read";
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      return error.message;
    }
  };
  holds(task, saved, damage, (value, save, edits) => {
    expect(outcomeOf(garbled(save(value), edits))).toMatch(/^read$|^task\.yaml:/);
  });
});
