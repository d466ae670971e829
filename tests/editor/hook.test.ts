import { chmodSync, existsSync, lstatSync, mkdirSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { HOOK_DIALECTS } from "../../src/agents/hooks/dialects.js";
import { installedHook } from "../../src/agents/hooks/settings.js";
import {
  decideOnKnownTree,
  decideOnVerdict,
  MAX_BLOCKS,
  newConversation,
  prompted,
} from "../../src/core/prompts/conversation.js";
import { finding } from "../../src/core/verdict/finding.js";
import { decideVerdict } from "../../src/core/verdict/verdict.js";
import { answerHook } from "../../src/editor/hook/answer.js";
import { relayed, requestIn } from "../../src/editor/hook/notes.js";
import { readCall, writeAnswer } from "../../src/editor/hook/protocol.js";
import { installStopHook, show, uninstallStopHook } from "../../src/index.js";
import { runs } from "../../src/library/queries/queries.js";
import { doctor } from "../../src/library/setup/doctor.js";
import { installPrePushHook } from "../../src/library/setup/git-hook.js";
import { makeProject, processesWith, scratchFolder, writeFiles } from "../support/project.js";
import { SHAPES, SQUARE_BROKEN } from "../support/samples.js";
import { CHECK, shellProject } from "../support/shell-project.js";

describe("the ruling", () => {
  const base = (commit) => ({ commit, hasUncommittedWork: false });
  const START = newConversation("/project", base("first"));
  const checks = [{ name: "tests", status: "passed", duration_seconds: 1, tests: null }];
  const run = (findings, level = "low") => ({
    run_id: "r1",
    verification: decideVerdict({ checks, findings }, []),
    risk: { level, reasons: ["a protected path"] },
  });
  const BROKEN = run([finding("regression", "square fails.")]);
  const stop = (conversation, result, words = "Done.") => decideOnVerdict(conversation, "tree", result, words);
  const givenUp = () => stop({ ...START, blocks: MAX_BLOCKS }, BROKEN).conversation;

  test("blocks a bounded number of times, and then tells the person", () => {
    let ruling = stop(START, BROKEN);
    for (let blocked = 0; blocked < MAX_BLOCKS; blocked++) {
      expect(ruling.answer.forAgent).toContain("square fails.");
      ruling = stop(ruling.conversation, BROKEN);
    }
    expect(ruling.answer).toEqual({ forPerson: expect.stringMatching(/NOT verified.*gave up.*cbc show r1/) });
  });

  test("repeats its warning while the files stay as they were, and blocks again when they change", () => {
    expect(decideOnKnownTree(givenUp(), "tree", "base").answer.forPerson).toContain("NOT verified");
    expect(decideOnKnownTree(givenUp(), "other", "base")).toBeNull();
    expect(decideOnKnownTree({ ...givenUp(), inputs: "old packages" }, "tree", "base", "new packages")).toBeNull();
    expect(stop(givenUp(), BROKEN).answer.forAgent).toBeDefined();
  });

  test("takes the honest exit only from an agent that has seen the findings", () => {
    const first = stop(START, BROKEN, "CBC_CANNOT: the tests disagree");
    expect(first.answer.forAgent).toBeDefined();
    expect(stop(first.conversation, BROKEN, "CBC_CANNOT: the tests disagree").answer.forPerson).toMatch(
      /NOT verified.*the tests disagree/,
    );
  });

  test("leaves to the person what no agent can fix", () => {
    expect(stop(START, run([finding("tool-missing", "No pytest.", { hint: "Install it." })])).answer).toEqual({
      forPerson: expect.stringMatching(/NOT verified.*Install it.*No pytest/),
    });
  });

  test("is silent on a verified change, unless its risk is high", () => {
    const changed = finding("expectation-changed", "square expects more.", {
      old_expectation: "9",
      new_expectation: "6",
    });
    expect(stop(START, run([], "medium")).answer).toEqual({});
    expect(stop(START, run([], "high")).answer.forPerson).toContain("a protected path");
    expect(stop(START, run([changed], "high")).answer.forPerson).toMatch(/high risk.*Was: 9 Now: 6/);
  });

  test("questions a muted old failure once", () => {
    const muted = run([finding("test-muted", "triangle is skipped.", { effect: "risk_high" })], "high");
    const first = stop(START, muted);
    expect(first.answer.forAgent).toContain("triangle is skipped.");
    expect(stop(first.conversation, muted).answer).toEqual({ forPerson: expect.stringContaining("high risk") });
  });

  test("moves the base over a person's edits, but never over the agent's unverified ones", () => {
    const edited = { base: base("later"), tree: "edited" };
    const verified = stop(START, run([])).conversation;
    const interrupted = { ...verified, isAtWork: true };
    expect(prompted(verified, edited).base.commit).toBe("later");
    expect(prompted(verified, { ...edited, tree: "tree" }).base.commit).toBe("first");
    expect(prompted(interrupted, edited).base.commit).toBe("first");
    expect(prompted(givenUp(), edited).base.commit).toBe("first");
  });
});

describe("the protocol", () => {
  const caller = (project, options) => async (hook_event_name, more) => {
    const input = JSON.stringify({ session_id: "../one", cwd: project.root, hook_event_name, ...more });
    return JSON.parse((await answerHook("claude", input, { env: project.env, ...options })) || "null");
  };

  test("judges against the start of the conversation, wherever the agent has gone or committed since", async () => {
    const project = makeProject(SHAPES);
    const call = caller(project);
    project.write({ "notes.js": "export const mine = 1;\n" });
    expect(await call("SessionStart")).toBeNull();
    expect(await call("Stop")).toBeNull();
    expect(await runs(project.options)).toEqual([]);

    await call("UserPromptSubmit");
    project.commit(SQUARE_BROKEN);
    await call("SessionStart", { source: "compact" });
    expect(await call("Stop", { cwd: project.outside })).toEqual({
      decision: "block",
      reason: expect.stringMatching(/FALSIFIED[^]*regression.*square/),
    });
  });

  test("with a challenger, sends a narrow fix back, and tells the person of a dispute", async () => {
    const project = shellProject({ checks: CHECK, isolation: "off" });
    const { agentCommand } = project.crew(`echo '[ "$(sh add.sh -1 3)" = 2 ]' > tests/challenge.sh`);
    const options = { config: project.options.config, challengerCommand: agentCommand };
    await installStopHook("claude", { ...project.options, challenger: "codex" });
    expect(project.read(".claude/settings.local.json")).toContain("--challenger codex");

    const call = caller(project, options);
    await call("UserPromptSubmit", { prompt: "Have add.sh add." });
    project.write({ "add.sh": "echo $((${1#-} + $2))\n" });
    const { reason } = await call("Stop");
    expect(reason).toMatch(/challenge-fails[^]*add.sh -1 3[^]*CBC_DISPUTE/);
    await call("UserPromptSubmit", { prompt: reason });
    expect(await call("Stop", { last_assistant_message: "CBC_DISPUTE: no number is negative" })).toEqual({
      systemMessage: expect.stringMatching(/VERIFIED.*challenge.sh.*disputes it: "no number is negative"/),
    });
    expect(project.calls()).toEqual(["challenger 0.1"]);
    expect(project.promptOf("challenger 0.1")).toContain("Have add.sh add.");
  });

  test("answers at its deadline, with the checks ended", async () => {
    const project = makeProject({ "cbc.yaml": "checks: [sleep 86399]\n", "a.js": "" });
    const call = caller(project, { maxSeconds: 1 });
    project.write({ "a.js": "1;\n" });
    expect((await call("Stop")).reason).toContain("more than 1 second");
    expect((await call("Stop")).systemMessage).toContain("NOT verified");
    expect(processesWith("sleep 86399")).toEqual([]);
  });

  test("is never silent about a fault of its own, and never blocks on one twice", async () => {
    const project = makeProject(SHAPES);
    const call = caller(project, { config: project.beside("config.yaml", "isolatoin: off") });
    expect((await call("UserPromptSubmit")).systemMessage).toContain("isolatoin");
    expect((await call("Stop")).decision).toBe("block");
    expect(await call("Stop", { stop_hook_active: true })).toEqual({ systemMessage: expect.stringContaining("NOT") });
    expect(await answerHook("codex", "{", {})).toContain("nothing was verified");
  });
});

describe("other checkouts and other agents", () => {
  const BROKEN = { "add.sh": "echo 0\n" };
  function hooked(hook) {
    const project = shellProject({ checks: CHECK, isolation: "off" }, { "add.sh": "echo $(($1 + $2))\n" });
    const send = async (input) =>
      JSON.parse((await answerHook(hook, JSON.stringify(input), project.options)) || "null");
    return { project, send };
  }

  test("judges a worktree against the commit that it began on, until it is removed", async () => {
    const { project, send } = hooked("claude");
    const call = (hook_event_name, cwd) => send({ session_id: "s", hook_event_name, cwd });
    const side = join(project.outside, "side");
    project.git("checkout", "--quiet", "-b", "feature");
    project.commit({ "earlier.sh": "echo not by the agent\n" });
    await call("UserPromptSubmit", project.root);
    project.git("worktree", "add", "--quiet", side);
    writeFiles(side, BROKEN);
    project.git("-C", side, "commit", "--quiet", "--all", "--message=Break it");

    // The person interrupts, and the next turn begins in the worktree.
    await call("UserPromptSubmit", side);
    expect((await call("Stop", side)).reason).toContain(`In ${side}: cbc: your change is FALSIFIED`);
    const [{ run_id }] = await runs({ env: project.env });
    expect((await show(run_id, project.options)).changed_files).toEqual(["add.sh"]);
    expect((await call("Stop", project.root)).decision).toBe("block");
    project.git("worktree", "remove", side);
    expect(await call("Stop", side)).toBeNull();
  });

  test.each(["cursor", "claude"])("Cursor, through the %s hook, is sent back and passes a warning on", async (hook) => {
    const { project, send } = hooked(hook);
    const call = (hook_event_name, more) =>
      send({ conversation_id: "c", hook_event_name, workspace_roots: [project.root], ...more });
    await call("beforeSubmitPrompt", { prompt: "Tidy up." });
    project.write(BROKEN);
    expect(await call("stop", { status: "aborted", loop_count: 0 })).toBeNull();
    expect((await call("stop", { status: "completed", loop_count: 0 })).followup_message).toContain("FALSIFIED");
    await call("afterAgentResponse", { text: "CBC_CANNOT: the check is wrong" });
    expect((await call("stop", { loop_count: 1 })).followup_message).toMatch(/NOT verified.*is wrong[^]*Tell the/);
    expect(await call("stop", { loop_count: 2 })).not.toHaveProperty("followup_message");
  });

  test.each([
    ["copilot", (transcriptPath) => ({ sessionId: "s", stopReason: "end_turn", transcriptPath })],
    [
      "claude",
      (transcript_path) => ({ session_id: "s", hook_event_name: "Stop", stop_reason: "end_turn", transcript_path }),
    ],
  ])("Copilot, through the %s hook, is sent back and can decline", async (hook, stopping) => {
    const { project, send } = hooked(hook);
    const transcript = project.beside("events.jsonl", {
      type: "assistant.message",
      data: { content: "CBC_CANNOT: no" },
    });
    const stop = () => send({ ...stopping(transcript), timestamp: 1, cwd: project.root });
    project.write(BROKEN);
    expect((await stop()).decision).toBe("block");
    expect((await stop()).reason).toContain("Tell the person");
    expect(await stop()).toEqual({ type: "progress", message: expect.stringMatching(/NOT verified.*"no"/) });
  });

  test("judges a merge that was in conflict when the conversation began, and that the agent has committed", async () => {
    const { project, send } = hooked("claude");
    const call = (hook_event_name) => send({ session_id: "s", hook_event_name, cwd: project.root });
    project.git("checkout", "--quiet", "-b", "side");
    project.commit(BROKEN);
    project.git("checkout", "--quiet", "-");
    project.commit({ "add.sh": "echo $(($2 + $1))\n" });
    expect(() => project.git("merge", "side")).toThrow();
    await call("UserPromptSubmit");
    project.commit(BROKEN);
    expect((await call("Stop"))?.reason).toContain("FALSIFIED");
  });

  test("takes the root that Cursor runs it in, though a link leads there", () => {
    const link = join(scratchFolder(), "link");
    symlinkSync(process.cwd(), link);
    const input = { conversation_id: "c", hook_event_name: "stop", workspace_roots: [scratchFolder(), link] };
    expect(readCall("cursor", JSON.stringify(input)).folder).toBe(link);
  });

  test.each([
    ["copilot", { timestamp: "2030-01-01T00:00:00Z" }, true],
    ["claude", { timestamp: "2030-01-01T00:00:00Z" }, true],
    ["claude", { timestamp: "2030-01-01T00:00:00Z", permission_mode: "default" }, false],
    ["gemini", { timestamp: "2030-01-01T00:00:00Z", hook_event_name: "AfterAgent" }, false],
  ])("the %s hook, sent %j, blocks as VS Code reads it: %s", (hook, more, isNested) => {
    const { sender } = readCall(hook, JSON.stringify({ session_id: "s", hook_event_name: "Stop", ...more }));
    const answer = JSON.parse(writeAnswer(sender, { forAgent: "Fix it.", forPerson: "Read it." }));
    expect([answer.decision, answer.hookSpecificOutput?.reason]).toEqual(["block", isNested ? "Fix it." : undefined]);
  });

  test("reads a stop whose transcript cannot be opened", () => {
    const input = { sessionId: "s", stopReason: "end_turn", transcriptPath: "x".repeat(300) };
    expect(readCall("copilot", JSON.stringify(input))).toMatchObject({ event: "stop", text: undefined });
  });

  test("passes a warning on again if the person interrupted the first try", () => {
    const options = { env: { CBC_HOME: scratchFolder() } };
    const relay = () => relayed("c", { forPerson: "NOT verified" }, options).forAgent;
    expect(requestIn("c", relay(), options)).toBe("");
    expect(requestIn("c", "Do something else.", options)).toBe("Do something else.");
    expect(relay()).toContain("NOT verified");
    expect(relay()).toBeUndefined();
  });

  test.each([
    [{}, null],
    [{ disableAllHooks: true }, "disableAllHooks"],
    [{ hooksConfig: { enabled: false } }, "hooksConfig.enabled"],
    [{ hooksConfig: { disabled: ["cbc hook gemini"] } }, "hooksConfig.disabled"],
    [{ hooksConfig: { enabled: true, disabled: ["another"] } }, null],
  ])("a hook beside %j is turned off by %s", (switches, disabledBy) => {
    const folder = scratchFolder();
    const hooks = { AfterAgent: [HOOK_DIALECTS.gemini.entry("cbc hook gemini", 1)] };
    writeFiles(folder, { "settings.json": JSON.stringify({ ...switches, hooks }) });
    expect(installedHook(join(folder, "settings.json"), HOOK_DIALECTS.gemini)).toMatchObject({ disabledBy });
  });

  test("doctor says whether each installed hook has run, and how that went", async () => {
    const { project, send } = hooked("copilot");
    const states = async () =>
      (await doctor(project.options))
        .filter(({ subject }) => subject.startsWith("hook"))
        .map(({ subject, status, detail }) => `${subject} ${status}: ${detail.replace(/\d[-\d :]+\d/, "TIME")}`);
    for (const hook of ["cursor", "copilot", "gemini"]) await installStopHook(hook, project.options);
    await installPrePushHook(project.options);
    project.write({
      ".gemini/settings.json": project.read(".gemini/settings.json").replaceAll(process.execPath, "/gone"),
    });
    await send({ sessionId: "s", source: "new", cwd: project.root });
    expect(await answerHook("cursor", "{}", project.options)).toMatch(/followup_message.*nothing was verified/);
    expect(await states()).toEqual([
      "hook gemini fault: /gone is gone",
      "hook cursor warning: last ran at TIME UTC, and did not understand its input",
      "hook copilot ok: last ran at TIME UTC",
      "hook pre-push warning: installed, but it has never run here",
    ]);
  });
});

describe("installing", () => {
  test.each([
    ["cursor", ".cursor/hooks.json", "stop", { command: expect.any(String), timeout: 600, loop_limit: null }],
    ["copilot", ".github/hooks/cbc.json", "agentStop", { type: "command", bash: expect.any(String), timeoutSec: 600 }],
  ])("writes %s's own format once, and takes it out again", async (hook, file, event, entry) => {
    const project = makeProject({});
    await installStopHook(hook, { ...project.options, maxSeconds: 9 });
    await installStopHook(hook, project.options);
    expect(JSON.parse(project.read(file))).toMatchObject({ version: 1, hooks: { [event]: [entry] } });
    await uninstallStopHook(hook, project.options);
    expect(existsSync(join(project.root, file))).toBe(false);
  });

  const FILE = ".gemini/settings.json";
  const own = { hooks: { enabled: true, AfterAgent: [{ hooks: [{ type: "command", command: "say done" }] }] }, ui: {} };
  const OWN = `${JSON.stringify(own, null, "\t")}\n`;

  test("joins the settings that are there, replaces itself, and leaves them as they were", async () => {
    const project = makeProject({ [FILE]: OWN });
    chmodSync(join(project.root, FILE), 0o600);
    await installStopHook("gemini", project.options);
    expect((await installStopHook("gemini", project.options)).changed).toBe(false);
    await installStopHook("gemini", { ...project.options, maxSeconds: 40 });
    expect(JSON.parse(project.read(FILE)).hooks.AfterAgent).toEqual([
      ...own.hooks.AfterAgent,
      { hooks: [{ type: "command", command: expect.stringContaining("--max-seconds 40"), timeout: 100_000 }] },
    ]);
    await uninstallStopHook("gemini", project.options);
    expect(project.read(FILE)).toBe(OWN);
    expect(statSync(join(project.root, FILE)).mode & 0o777).toBe(0o600);
    expect((await uninstallStopHook("gemini", project.options)).changed).toBe(false);
  });

  test("leaves nothing behind where there was nothing", async () => {
    const project = makeProject({});
    expect((await project.cli(["hook", "install", "codex"])).stdout).toContain("trust");
    expect(project.git("status", "--short")).toBe("");
    await uninstallStopHook("codex", project.options);
    expect(project.read(".git/info/exclude")).not.toContain("codex");
    expect(existsSync(join(project.root, ".codex"))).toBe(false);
  });

  test("writes through a link", async () => {
    const project = makeProject({});
    mkdirSync(join(project.root, ".gemini"));
    symlinkSync(project.beside("dotfile.json", "{}"), join(project.root, FILE));
    await installStopHook("gemini", project.options);
    expect(project.read("../dotfile.json")).toContain("hook gemini");
    expect(lstatSync(join(project.root, FILE)).isSymbolicLink()).toBe(true);
  });

  test.each(["{ // mine\n}", "[]", '{ "hooks": { "AfterAgent": {} } }'])("leaves %j alone", async (text) => {
    const project = makeProject({ [FILE]: text });
    await expect(installStopHook("gemini", project.options)).rejects.toMatchObject({ name: "UsageError" });
    expect(project.read(FILE)).toBe(text);
  });
});
