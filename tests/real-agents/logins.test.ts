// The real programs with other logins than a key in a variable, confined as in agents.test.ts.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { solve } from "../../src/index.js";
import { shellProject } from "../support/shell-project.js";
import { environmentFor } from "./environment.js";
import { KEY, PROGRAMS, tokenExpiringAt } from "./programs.js";

const DONE = { text: "Done." };

async function ask(agent, login, replies, more) {
  const project = shellProject();
  const { env, requests } = await environmentFor(project, login, replies);
  const options = { ...project.options, env, isolation: "required", reviewer: "none", challenger: "none" };
  const result = await solve("Fix addition", {
    ...options,
    agent,
    model: PROGRAMS[agent].model,
    retryBudget: 1,
    ...more,
  });
  return { project, result, requests };
}

test("claude goes on after one 401, however long its turn then takes", async () => {
  const { withKey, refused, shell } = PROGRAMS.claude;
  const { result } = await ask("claude", withKey, [refused, shell("sleep 4"), DONE]);
  expect(result.agent_summary).toBe(DONE.text);
});

test("claude reaches a cloud provider that only its settings name", async () => {
  const login = (url) => {
    const env = {
      CLAUDE_CODE_USE_VERTEX: "1",
      CLAUDE_CODE_SKIP_VERTEX_AUTH: "1",
      CLOUD_ML_REGION: "europe-west9",
      ANTHROPIC_VERTEX_PROJECT_ID: "invented",
      ANTHROPIC_VERTEX_BASE_URL: url,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    };
    return { home: { ".claude/settings.json": JSON.stringify({ env }) } };
  };
  const { result, requests } = await ask("claude", login, [DONE]);
  expect([result.agent_summary, requests[0].url]).toEqual([DONE.text, expect.stringContaining("/europe-west9/")]);
});

test("gemini takes its key from its env file", async () => {
  const login = (url) => {
    const { env, home } = PROGRAMS.gemini.withKey(url);
    const lines = Object.entries(env).map(([name, value]) => `${name}=${value}\n`);
    return { home: { ...home, ".gemini/.env": lines.join("") } };
  };
  const { requests } = await ask("gemini", login, [DONE]);
  expect(JSON.stringify(requests[0].headers)).toContain(KEY);
});

test("lanes of codex refresh an expired login once between them", async () => {
  const fresh = tokenExpiringAt(Date.now() / 1000 + 86_400);
  const redeemed = [];
  async function refresh(request, response) {
    redeemed.push((await json(request)).refresh_token);
    response.writeHead(200, { "content-type": "application/json" });
    response.end(JSON.stringify({ access_token: fresh, refresh_token: "invented-next" }));
  }
  const server = createServer((request, response) => void refresh(request, response)).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const login = (url) => {
    const { home } = PROGRAMS.codex.withSubscription(url);
    const auth = JSON.parse(home[".codex/auth.json"]);
    auth.tokens.access_token = tokenExpiringAt(1);
    return {
      env: { CODEX_REFRESH_TOKEN_URL_OVERRIDE: `http://127.0.0.1:${server.address().port}` },
      home: { ...home, ".codex/auth.json": JSON.stringify(auth) },
    };
  };

  const { project, requests } = await ask("codex", login, [DONE], { candidates: 2 });
  expect(redeemed).toEqual(["invented"]);
  expect(requests.map(({ headers }) => headers.authorization)).toEqual([`Bearer ${fresh}`, `Bearer ${fresh}`]);
  expect(project.read("../home/.codex/auth.json")).toContain("invented-next");
});
