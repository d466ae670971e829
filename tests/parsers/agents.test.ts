import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { claude } from "../../src/agents/claude.js";
import { codex } from "../../src/agents/codex.js";
import { gemini } from "../../src/agents/gemini.js";
import { jsonIn } from "../../src/core/json.js";
import { answerHook } from "../../src/editor/hook/answer.js";
import { cut, damage, deliver, delivery, garbled, holds, jsonLines, phrase, word } from "./inputs.js";

const STREAMS = [
  [
    claude,
    (said, usage, fails) => [
      { type: "rate_limit_event", rate_limit_info: { status: "rejected", resetsAt: 1_700_000_000 } },
      { type: "assistant", error: fails ? "rate_limit" : "", message: { id: "a", usage } },
      { type: "result", is_error: fails, result: said, usage },
    ],
  ],
  [
    codex,
    (said, usage, fails) => [
      { type: "item.completed", item: { type: "agent_message", text: said } },
      fails ? { type: "turn.failed", error: { message: said } } : { type: "turn.completed", usage },
    ],
  ],
  [
    gemini,
    (said, stats, fails) => [
      { type: "message", role: "assistant", content: said },
      { type: "result", status: fails ? "error" : "success", error: fails ? { message: said } : null, stats },
    ],
  ],
];

describe.each(STREAMS.map(([program, events]) => [program.name, program, events]))("%s", (_, program, events) => {
  const usage = fc.record({ input_tokens: fc.nat(), output_tokens: fc.nat() });
  const reportOn = (text, manner) => {
    const reader = program.reader();
    deliver(text, (line) => reader.take(jsonIn(line)), manner);
    return reader.report({ code: 1, output: "" });
  };

  test("its last words and its usage are read back, among any other lines", () => {
    holds(phrase, usage, fc.jsonValue({ maxDepth: 2 }), delivery, (said, used, stray, manner) => {
      const report = reportOn(`${said}\n${jsonLines([stray, ...events(said, used, false)])}`, manner);
      expect(report).toMatchObject({ outcome: "finished", summary: said, usage: used });
    });
  });

  test("a stream that is cut short has no report", () => {
    holds(phrase, usage, fc.noBias(fc.nat()), (said, used, at) => {
      expect(reportOn(cut(jsonLines(events(said, used, false)).slice(0, -2), at))).toBeNull();
    });
  });

  test("a garbled failure is never a claim of success", () => {
    holds(phrase, usage, damage, (said, used, edits) => {
      const report = reportOn(garbled(jsonLines(events(said, used, true)), edits));
      expect(report?.outcome ?? "crashed").toMatch(/^(crashed|no_capacity|unauthenticated)$/);
    });
  });
});

test("no time for a limit's end is too far off to be read", () => {
  holds(fc.double({ noNaN: true }), (resetsAt) => {
    expect(claude.reader().take({ type: "rate_limit_event", rate_limit_info: { status: "rejected", resetsAt } })).toBe(
      false,
    );
  });
});

test("a hook that gets anything but a whole call says that nothing was verified", () =>
  fc.assert(
    fc.asyncProperty(word, fc.noBias(fc.nat()), fc.json({ maxDepth: 2 }), async (session_id, at, other) => {
      const call = JSON.stringify({ session_id, hook_event_name: "Stop" });
      for (const input of [cut(call.slice(0, -1), at), call.replace('"Stop"}', '"Halt"}'), other])
        expect(JSON.parse(await answerHook("claude", input, { repository: "/absent" })).systemMessage).toContain(
          "nothing was verified",
        );
    }),
  ));
