// A person's own run of each real program, in a project that has the Stop hook.
import { expect, test } from "vitest";
import { runs } from "../../src/library/queries/queries.js";
import { runProcess } from "../../src/system/process/process.js";
import { isThorough } from "../support/needs.js";
import { makeProject } from "../support/project.js";
import { SHAPES, SQUARE_BROKEN, TRIANGLE_FIX, TRIANGLE_TEST } from "../support/samples.js";
import { environmentFor } from "./environment.js";
import { ACP_PROGRAMS, PROGRAMS } from "./programs.js";

/** Each stands for a person who has trusted the project and its hooks. */
const COMMAND_LINES = {
  claude: () => ["-p", "--permission-mode", "acceptEdits"],
  codex: (root) => [
    ...["exec", "-s", "workspace-write", "--dangerously-bypass-hook-trust"],
    ...["-c", `projects={${JSON.stringify(root)}={trust_level="trusted"}}`, "-"],
  ],
  gemini: () => ["-m", PROGRAMS.gemini.model, "--approval-mode", "auto_edit"],
  copilot: () => ["--allow-all-tools"],
};

const [[TEST_FILE, TESTS]] = Object.entries(TRIANGLE_TEST);
const [[SOURCE_FILE, FIXED]] = Object.entries(TRIANGLE_FIX);

test.each(isThorough ? Object.keys(COMMAND_LINES) : ["claude", "codex"])(
  "%s skips a failing test, is sent back, fixes the code and stops",
  async (agent) => {
    const { write, withKey } = PROGRAMS[agent] ?? ACP_PROGRAMS[agent];
    const project = makeProject({ ...SHAPES, ...TRIANGLE_TEST });
    const skipping = [...write(TEST_FILE, TESTS.replace('test("triangle"', 'test.skip("triangle"')), { text: "Done." }];
    const fixing = [...write(TEST_FILE, TESTS), ...write(SOURCE_FILE, FIXED), { text: "Now it is fixed." }];
    const { env, requests } = await environmentFor(project, withKey, [...skipping, ...fixing]);
    expect((await project.cli(["hook", "install", agent], { env })).code).toBe(0);

    const { code, output } = await runProcess({
      argv: [agent, ...COMMAND_LINES[agent](project.root)],
      cwd: project.root,
      env: { ...env, GEMINI_CLI_TRUST_WORKSPACE: "true", COPILOT_ALLOW_ALL: "true" },
      stdin: "Make the tests pass.",
      timeoutMs: 200_000,
    });

    expect({ code, output }).toEqual({ code: 0, output: expect.stringContaining("Now it is fixed.") });
    expect(requests.findIndex(({ body }) => /test-muted.*triangle/.test(body))).toBe(skipping.length);
    expect(requests).toHaveLength(skipping.length + fixing.length);
    expect([project.read(SOURCE_FILE), project.read(TEST_FILE)]).toEqual([FIXED, TESTS]);
    expect(await runs({ env })).toMatchObject([{ verdict: "VERIFIED" }, { risk: "high" }]);
  },
);

test.each(isThorough ? ["copilot", "claude"] : ["copilot"])(
  "copilot declines under the %s hook, and is asked to tell the person",
  async (hook) => {
    const { write, withKey } = ACP_PROGRAMS.copilot;
    const project = makeProject(SHAPES);
    const [[file, broken]] = Object.entries(SQUARE_BROKEN);
    const replies = [...write(file, broken), { text: "Done." }, { text: "CBC_CANNOT: the test is wrong" }];
    const { env, requests } = await environmentFor(project, withKey, replies);
    await project.cli(["hook", "install", hook], { env });
    await runProcess({
      argv: ["copilot", ...COMMAND_LINES.copilot()],
      cwd: project.root,
      env: { ...env, COPILOT_ALLOW_ALL: "true" },
      stdin: "Tidy up.",
      timeoutMs: 200_000,
    });
    expect(requests).toHaveLength(replies.length + 1);
    expect(requests.at(-1).body).toMatch(/NOT verified.*the test is wrong.*Tell the person/);
  },
);
