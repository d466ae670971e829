import { expect, test } from "vitest";
import { parseFile } from "../../src/config/document.js";
import { Task } from "../../src/config/task-file.js";

const read = (text) => parseFile(`prompt: Fix it\n${text}`, "task.yaml", Task);
const list = (item, count) => `[${Array(count).fill(item).join(",")}]`;
const doubling = Array.from({ length: 60 }, (_, n) => `  k${n + 1}: &k${n + 1} [*k${n}, *k${n}]`).join("\n");

test.each([
  ["millions of items", () => `tags: ${list("a", 5e6)}`, "more than 100000 values"],
  ["millions of comments", () => "#\n".repeat(5e6), "more than 100000 values or lines"],
  ["a long list used often", () => `metadata: { a: &a ${list("x", 5000)}, b: ${list("*a", 800)} }`, "100000 values"],
  ["a long text used often", () => `title: &a ${"x".repeat(1e6)}\ntags: ${list("*a", 800)}`, "16 MiB of text"],
  ["aliases of aliases", () => `metadata:\n  k0: &k0 x\n${doubling}`, "100000 values"],
  ["an anchor inside itself", () => "metadata: &a { b: *a }", "100000 values"],
  ["many aliases", () => `title: &a x\ntags: ${list("*a", 1001)}`, "1000 aliases"],
  ["many oracles", () => `oracles: ${list("make", 501)}`, "more than 500 items"],
  ["a long path", () => `workspace: ${"a/".repeat(3000)}`, "more than 4096 characters"],
  ["digits that are no number", () => `retry_budget: ${"1".repeat(1e6)}x`, "expected number"],
])("%s: the file is refused with the limit", (_, text, message) => {
  expect(() => read(text())).toThrow(message);
});

test("long lists and ordinary anchors are read", () => {
  const { tags, metadata } = read(`tags: &t ${list("a", 20_000)}\nmetadata: { again: *t }`);
  expect([tags.length, metadata.again.length]).toEqual([20_000, 20_000]);
});
