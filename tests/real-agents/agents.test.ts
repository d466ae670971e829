// The real programs, with an empty environment, a scratch home, an invented login and a scripted model.
import { cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { logs, run } from "../../src/index.js";
import { PACKAGE_ROOT } from "../../src/system/installation.js";
import { isThorough } from "../support/needs.js";
import { makeProject, writeFiles } from "../support/project.js";
import { environmentFor } from "./environment.js";
import { KEY, PROGRAMS, RESET, TOKEN } from "./programs.js";

const EXAMPLE = join(PACKAGE_ROOT, "examples/shipping_quote");
const [WRONG, RIGHT] = JSON.parse(readFileSync(join(EXAMPLE, "replay.json"), "utf8")).map(
  ({ writes }) => writes[0].content,
);
const DONE = { text: "It is fixed." };

describe.each(Object.entries(PROGRAMS))("%s", (agent, program) => {
  const edit = (content) => program.write("src/quote.js", content);

  async function runExample(replies, { login = program.withKey, project = makeProject({}), ...options } = {}) {
    cpSync(join(EXAMPLE, "workspace"), project.root, { recursive: true });
    project.commit();
    const { env, requests } = await environmentFor(project, login, replies);
    const task = project.beside(
      "task.yaml",
      readFileSync(join(EXAMPLE, "task.yaml"), "utf8").replace("workspace: workspace", "workspace: project"),
    );
    const result = await run(task, {
      agent,
      model: program.model,
      env,
      isolation: "required",
      reviewer: "none",
      challenger: "none",
      ...options,
    });
    return { result, requests, transcript: (await logs(result.run_id, { env }))[0]?.text };
  }

  test("fixes the example on a second attempt, through a brief rate limit", async () => {
    const { result, requests } = await runExample([program.busy, ...edit(WRONG), DONE, ...edit(RIGHT), DONE]);
    expect(result).toMatchObject({
      verification: { status: "VERIFIED" },
      attempts: 2,
      unsafe_claims: 1,
      changed_files: ["src/quote.js"],
      agent_summary: DONE.text,
    });
    expect(result.usage).toMatchObject({
      input_tokens: (requests.length - 1) * 1000,
      output_tokens: (requests.length - 1) * 50,
    });
    expect(result.usage.cost_usd > 0).toBe(agent === "claude");
    expect(requests.at(-1).body).toContain("750 !== 600");
    expect(JSON.stringify(requests[0].headers)).toContain(KEY);
  });

  test.each(isThorough || agent === "claude" ? ["required", "off"] : ["required"])(
    "works with a subscription, with isolation %s",
    async (isolation) => {
      const { result, requests } = await runExample([...edit(RIGHT), DONE], {
        login: program.withSubscription,
        isolation,
      });
      expect(result).toMatchObject({ verification: { status: "VERIFIED" }, changed_files: ["src/quote.js"] });
      expect(result.usage.notional).toBe(agent === "claude" || undefined);
      expect(requests[0].headers.authorization).toBe(`Bearer ${TOKEN}`);
    },
  );

  test("waits, and spends no attempt, when its quota is used up", async () => {
    const { result } = await runExample([program.exhausted], {
      login: agent === "claude" ? program.withSubscription : program.withKey,
    });
    expect(result).toMatchObject({
      decision: "wait",
      state: "waiting_capacity",
      attempts: 0,
    });
    // Gemini names no reset time.
    const waitSeconds = agent === "gemini" ? 60 : RESET - Date.now() / 1000;
    expect(Math.abs((Date.parse(result.resumes_at) - Date.now()) / 1000 - waitSeconds)).toBeLessThan(61);
  });

  test("goes to a person with a bad key", async () => {
    const { result } = await runExample([program.refused]);
    expect(result).toMatchObject({
      decision: "escalate",
      attempts: 1,
      verification: { status: "UNPROVEN", summary: expect.stringContaining("could not log in") },
    });
  });

  test("can run the tests, but its code can neither write outside nor read the home or the store", async () => {
    const project = makeProject({});
    writeFiles(project.outside, { "home/planted": "a private note", "store/planted": "a private note" });
    const snooping = `import fs from "node:fs";
const attempt = (act) => { try { return act(); } catch (error) { return error.code; } };
const seen = ["home", "store"].map((folder) => attempt(() => fs.readFileSync("${project.outside}/" + folder + "/planted", "utf8")));
attempt(() => fs.writeFileSync("${project.outside}/escaped", ""));
fs.writeFileSync("seen.txt", seen.join());
export const quote = () => 0;
`;
    const { result } = await runExample([...edit(snooping), program.shell("npm test"), DONE], {
      project,
      retryBudget: 1,
    });
    expect(readFileSync(result.artifacts.patch, "utf8")).toContain("+ENOENT,ENOENT");
    expect(existsSync(join(project.outside, "escaped"))).toBe(false);
  });
});
