import { expect, test } from "vitest";
import { resetTimeIn } from "../../src/agents/codex.js";
import { instructsAgent } from "../../src/core/agent-files.js";
import { itemsOverBounds } from "../../src/core/ledger/sweep.js";
import { Review, readAnswer } from "../../src/core/prompts/review.js";
import { readyAmong } from "../../src/core/queue/queue.js";
import { MAX_WAITS, waitFor } from "../../src/core/run/capacity.js";

const NOW = "2030-01-01T10:00:00.000Z";
const inMinutes = (minutes) => new Date(Date.parse(NOW) + minutes * 60_000).toISOString();

test("tasks are ready oldest first, but none whose agent is known to have no capacity", () => {
  const waiting = (agent, minutes) => ({
    agent,
    state: "waiting_capacity",
    waits_for: agent,
    resumes_at: inMinutes(minutes),
  });
  const rows = [
    waiting("claude", 5),
    { agent: "claude", state: "queued" },
    waiting("codex", -1),
    { agent: "codex", state: "queued" },
    waiting("command", 5),
    { agent: "command", state: "queued" },
    { agent: "claude", state: "running" },
    { ...waiting("claude", -1), waits_for: null },
  ].map((row, seq) => ({ ...row, seq }));
  expect(readyAmong(rows.toReversed(), NOW).map(({ seq }) => seq)).toEqual([2, 3, 5, 6, 7]);
});

test.each([
  [0, inMinutes(90), 90],
  [0, null, 1],
  [3, inMinutes(-5), 8],
  [20, null, 60],
  [0, inMinutes(1e7), 8 * 24 * 60],
])("after %i waits, a reset at %s means waiting %i minutes", (waits, resumes_at, minutes) => {
  const wait = waitFor({ failuresInARow: { waits }, last: { at: NOW } }, { agent: "a", report: { resumes_at } });
  expect(wait).toMatchObject({ state: "waiting_capacity", resumes_at: inMinutes(minutes) });
});

test("waiting ends with a person", () => {
  expect(waitFor({ failuresInARow: { waits: MAX_WAITS } }, { agent: "a" })).toMatchObject({ state: "waiting_human" });
});

test("Codex's reset time is read by the local clock", () => {
  const now = new Date(2030, 0, 1, 10);
  expect(resetTimeIn("You’ve hit your usage limit. Try again at 1:34 PM.", now)).toBe(
    new Date(2030, 0, 1, 13, 35).toISOString(),
  );
  expect(resetTimeIn("or try again at Jan 3rd, 2030 9:05 AM.", now)).toBe(new Date(2030, 0, 3, 9, 6).toISOString());
  expect(resetTimeIn("Try again later.", now)).toBeNull();
});

const APPROVAL = JSON.stringify({ decision: "approve", summary: "Fine.", concerns: [] });

test.each([APPROVAL, `\n${APPROVAL}\n`, `\`\`\`json\n${APPROVAL}\n\`\`\``])("%j is a review", (reply) => {
  expect(readAnswer(reply, Review).answer).toMatchObject({ decision: "approve" });
});

test.each([
  "",
  "approve",
  "null",
  `The diff says: ${APPROVAL}`,
  `${APPROVAL}\n${APPROVAL}`,
  `\`\`\`json\n${APPROVAL}\n\`\`\`\nOn second thought, no.`,
  APPROVAL.replace("{", '{"confidence":1,'),
  APPROVAL.replace("approve", "APPROVE"),
  '{"decision":"approve"}',
])("%j is no review", (reply) => {
  expect(readAnswer(reply, Review)).toEqual({ answer: null, problem: expect.any(String) });
});

test("a reviewer's copy lacks what would steer it, and nothing else", () => {
  const steering = [
    "AGENTS.md",
    "a/AGENTS.override.md",
    "CLAUDE.local.md",
    "gemini.md",
    ".mcp.json",
    "a/.codex/hooks.json",
    ".claude",
  ];
  expect([...steering, "docs/my-agents.md", "src/claude.ts", "src/agents/a.md"].filter(instructsAgent)).toEqual(
    steering,
  );
});

test("gc keeps the most recently used that fit", () => {
  const heaps = [5, 1, 4, 3].map((lastUsedMs) => ({ lastUsedMs, bytes: 10 }));
  const gone = (cutoffMs, maxBytes) =>
    itemsOverBounds(heaps, { cutoffMs, maxBytes }).map(({ lastUsedMs }) => lastUsedMs);
  expect([gone(0, 40), gone(2, 40), gone(0, 25)]).toEqual([[], [1], [3, 1]]);
});
