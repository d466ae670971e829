// Real programs through the Agent Client Protocol, confined as in agents.test.ts.
import { describe, expect, test } from "vitest";
import { logs, solve, verify } from "../../src/index.js";
import { isThorough } from "../support/needs.js";
import { outcome, processesWith } from "../support/project.js";
import { entry } from "../support/samples.js";
import { CHECK, shellProject, until } from "../support/shell-project.js";
import { environmentFor } from "./environment.js";
import { ACP_PROGRAMS, KEY } from "./programs.js";

const DONE = { text: "It is fixed." };
const RIGHT = "echo $(($1 + $2))\n";

async function setUp(name, replies) {
  const { withKey, agent } = ACP_PROGRAMS[name];
  const project = shellProject();
  const { env, requests } = await environmentFor(project, withKey, replies);
  const { env: own, home = {} } = withKey("");
  const access = { pass_env: Object.keys(own), expose: Object.keys(home).map((file) => `${env.HOME}/${file}`) };
  const config = project.beside("config.yaml", { agents: { mine: { program: "acp", ...agent, ...access } } });
  const options = { ...project.options, config, env, isolation: "required", reviewer: "none", challenger: "none" };
  return { project, options, requests };
}

describe.each(Object.entries(ACP_PROGRAMS))("%s", (name, { write, shell }) => {
  test.runIf(isThorough || name === "gemini")("completes a task on its second attempt", async () => {
    const wrong = [...write("add.sh", "echo $(($1 * $2))\n"), DONE];
    const { options, requests } = await setUp(name, [...wrong, ...write("add.sh", RIGHT), shell("env"), DONE]);
    const result = await solve("Fix addition", { ...options, agent: "mine" });

    expect(result).toMatchObject({
      verification: { status: "VERIFIED" },
      attempts: 2,
      unsafe_claims: 1,
      changed_files: ["add.sh"],
      agent_summary: DONE.text,
    });
    expect(requests[wrong.length].body).toContain("FALSIFIED");
    expect(requests.at(-1).body).toContain("CBC_ATTEMPT=2");
    expect(result.usage.input_tokens).toBeGreaterThanOrEqual(2000);
    expect(JSON.stringify(await logs(result.run_id, options))).not.toContain(KEY);
  });
});

describe("opencode", () => {
  const { write, shell, refused } = ACP_PROGRAMS.opencode;

  test.runIf(isThorough)("challenges a narrow fix", async () => {
    const { project, options } = await setUp("opencode", [
      ...write("tests/challenge.sh", '[ "$(sh add.sh -1 3)" = 2 ]\n'),
      DONE,
    ]);
    project.write({ "add.sh": "echo $((${1#-} + $2))\n" });
    const result = await verify({ ...options, checks: [CHECK], goal: "Add any two numbers", challenger: "mine" });
    expect(outcome(result)).toBe("VERIFIED challenge-fails");
  });

  test("goes to a person with a bad key", async () => {
    const { options } = await setUp("opencode", [refused]);
    expect((await solve("Fix addition", { ...options, agent: "mine" })).verification.summary).toContain(
      "could not log in",
    );
  });

  test("is cancelled in the middle of a command", async () => {
    const { options } = await setUp("opencode", [shell("sleep 86397")]);
    const stopping = new AbortController();
    const solving = solve("Fix addition", { ...options, agent: "mine", signal: stopping.signal });
    await until(() => processesWith("sleep 86397").length > 0);
    stopping.abort();
    expect(await solving).toMatchObject({ state: "cancelled" });
    expect(processesWith("sleep 86397")).toEqual([]);
  });
});

test("gemini, as a reviewer, is refused a write and approves", async () => {
  const approval = { decision: "approve", summary: "It adds.", concerns: [] };
  const { write, answer } = ACP_PROGRAMS.gemini;
  const { project, options } = await setUp("gemini", [...write("add.sh", "echo 5\n"), ...answer(approval)]);
  const replayFile = project.beside("replay.json", [entry({ "add.sh": RIGHT })]);
  const result = await solve("Fix addition", { ...options, replayFile, reviewer: "mine" });
  expect(result).toMatchObject({ state: "completed", review: { answer: approval } });
  expect(JSON.stringify(await logs(result.run_id, options))).toContain("cbc refused edit");
});
