import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { isPermitted } from "../../src/agents/acp/permission.js";
import { promptAgent } from "../../src/agents/acp/session.js";
import { TurnLog } from "../../src/agents/acp/turn-log.js";
import { solve } from "../../src/index.js";
import { runProcess } from "../../src/system/process/process.js";
import { scratchFolder } from "../support/project.js";
import { shellProject } from "../support/shell-project.js";

const root = scratchFolder();
symlinkSync("/", join(root, "link"));
symlinkSync(join(scratchFolder(), "absent.js"), join(root, "dangling"));
symlinkSync("loop", join(root, "loop"));
const RIGHTS = { tools: ["read", "edit", "shell"], root, cwd: root, isolated: false };

test.each([
  ["read", ["a.js"], { tools: [] }, true],
  ["read", ["../a.js"], {}, false],
  ["read", [], {}, false],
  ["search", [], {}, false],
  ["search", [], { isolated: true }, true],
  ["think", [], {}, true],
  ["read", ["~/.ssh/config"], {}, false],
  ["read", ["file:///a.js"], {}, false],
  ["read", ["loop/a.js"], {}, true],
  ["edit", ["link/../a.js"], {}, false],
  ["edit", ["dangling"], {}, false],
  ["edit", [join(root, "new/a.js")], {}, true],
  ["edit", ["a.js"], { tools: [] }, false],
  ["move", ["a.js", "/a.js"], {}, false],
  ["edit", ["link/a.js"], {}, false],
  ["delete", [".GIT/config"], { isolated: true }, false],
  ["edit", [], {}, false],
  ["edit", [], { isolated: true }, true],
  ["execute", [], {}, false],
  ["execute", [], { isolated: true }, true],
  ["execute", [], { isolated: true, tools: ["edit"] }, false],
  ["fetch", [], { isolated: true }, false],
  ["switch_mode", [], { isolated: true }, false],
])("%s of %j with %j is permitted: %s", (kind, paths, rights, expected) => {
  expect(isPermitted(kind, paths, { ...RIGHTS, ...rights })).toBe(expected);
});

test("a request for permission is judged on every path that its call has named", () => {
  const log = new TurnLog();
  log.take({ sessionUpdate: "tool_call", toolCallId: "t", kind: "move", locations: [{ path: "/a.js" }] });
  expect(log.useOf({ toolCallId: "t", content: [{ type: "diff", path: "b.js" }] }).paths).toEqual(["/a.js", "b.js"]);
});

/** An agent whose turn is this code. The real programs are in tests/real-agents. */
const agentThat = (turn) => `
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const update = (sessionUpdate, more) => send({ method: "session/update", params: { sessionId: "s", update: { sessionUpdate, ...more } } });
const say = (text) => update("agent_message_chunk", { content: { type: "text", text } });
let onCancel, onAnswer;
require("node:readline").createInterface(process.stdin).on("line", (line) => {
  const { id, method, result } = JSON.parse(line);
  const end = (stopReason, usage) => send({ id, result: { stopReason, usage } });
  const fail = (code, message) => send({ id, error: { code, message } });
  if (!method) onAnswer(result);
  else if (method === "initialize") send({ id, result: { protocolVersion: 1 } });
  else if (method === "session/new") send({ id, result: { sessionId: "s" } });
  else if (method === "session/cancel") onCancel?.();
  else if (method === "session/prompt") { ${turn} }
  else fail(-32601, "Method not found");
});`;

const prompt = (turn, more) =>
  promptAgent({
    prompt: "Go.",
    rights: RIGHTS,
    maxCostUsd: 1,
    signal: new AbortController().signal,
    run: (streams) =>
      runProcess({
        ...streams,
        argv: [process.execPath, "-e", agentThat(turn)],
        cwd: root,
        env: {},
        timeoutMs: 60_000,
      }),
    ...more,
  });

describe("a turn", () => {
  test.each([
    ['say("CBC_CAN"); say("NOT: no"); end("end_turn")', "declined"],
    ['end("refusal")', "declined"],
    ['end("max_tokens")', "crashed"],
    ['fail(-32000, "Log in")', "unauthenticated"],
    ['fail(-32603, "Rate limit exceeded")', "no_capacity"],
    ['fail(-32603, "Internal error")', "crashed"],
    ['say("Done."); process.exit(0)', "crashed"],
    ["send({ id, result: {} })", "crashed"],
  ])("%s is %s", async (turn, outcome) => {
    expect((await prompt(turn)).report).toMatchObject({ outcome, claimed_success: false });
  });

  test("gives its last message whole and its usage, among lines of other kinds", async () => {
    const { report, reply, transcript } = await prompt(`console.log("Welcome"); update("from_the_future");
      say("First."); update("tool_call", { toolCallId: "t", title: "ls" }); say("Do"); say("ne.");
      update("usage_update", { cost: { amount: 0.25, currency: "USD" } });
      end("end_turn", { inputTokens: 10, cachedReadTokens: 90, outputTokens: 5, totalTokens: 105 })`);
    expect([report.outcome, reply]).toEqual(["finished", "Done."]);
    expect(report.usage).toEqual({ input_tokens: 100, cached_input_tokens: 90, output_tokens: 5, cost_usd: 0.25 });
    expect(transcript).toMatch(/^Welcome\nFirst.\n.*"ls".*\nDone./);
  });

  test.each([
    ["edit", "allow_once"],
    ["execute", "reject_once"],
  ])("asks to %s, and gets %s", async (kind, chosen) => {
    const { reply } = await prompt(`
      update("tool_call", { toolCallId: "t", title: "it", kind: "${kind}", locations: [{ path: "a.js" }] });
      const options = ["allow_always", "allow_once", "reject_once"].map((kind) => ({ kind, name: kind, optionId: kind }));
      send({ id: "p", method: "session/request_permission", params: { sessionId: "s", toolCall: { toolCallId: "t" }, options } });
      onAnswer = ({ outcome }) => { say(outcome.optionId); end("end_turn"); }`);
    expect(reply).toBe(chosen);
  });

  test.each([
    ["hears of it", 'onCancel = () => { say("Stopping."); end("cancelled"); }', "Stopping."],
    ["is ended if it does not listen", "setInterval(() => {}, 1000)", ""],
  ])("is cancelled at its cost limit, and %s", async (_, then, said) => {
    const { report, reply } = await prompt(`update("usage_update", { cost: { amount: 2, currency: "USD" } }); ${then}`);
    expect([report.summary, report.usage.cost_usd, reply]).toEqual(["it was cancelled at its cost limit", 2, said]);
  });

  test("does not go on with another model than the one that was named", async () => {
    await expect(prompt('end("end_turn")', { model: "large" })).rejects.toThrow('did not take the model "large"');
  });
});

test("one command serves as builder, challenger and reviewer", async () => {
  const project = shellProject();
  const script = project.beside(
    "agent.cjs",
    agentThat(`const { writeFileSync } = require("node:fs");
      const role = process.env.CBC_ROLE;
      if (role === "builder") writeFileSync("add.sh", "echo $(($1 + $2))\\n");
      say(JSON.stringify({ decision: "approve", summary: role, concerns: [] })); end("end_turn")`),
  );
  const result = await solve("Fix addition", {
    ...project.options,
    agent: "acp",
    agentCommand: `${process.execPath} ${script}`,
  });
  expect(result).toMatchObject({
    state: "completed",
    review: { answer: { summary: "reviewer" } },
    challenge: { challenger: "acp" },
  });
});

test("a program that does not speak the protocol is an error, which hides its key", async () => {
  const { options } = shellProject({
    agents: { mine: { program: "acp", command: "echo bad $MY_TOKEN", pass_env: ["MY_TOKEN"] } },
  });
  const env = { ...options.env, MY_TOKEN: "Vr62kLp9Xd41" };
  await expect(solve("Fix addition", { ...options, env, agent: "mine", challenger: "none" })).rejects.toThrow(
    "did not start the Agent Client Protocol: bad [redacted]",
  );
});
