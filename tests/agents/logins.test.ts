import { chmodSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { claude } from "../../src/agents/claude.js";
import { codex } from "../../src/agents/codex.js";
import { gemini } from "../../src/agents/gemini.js";
import { copyLogin, loginSeen, secretsAt, variablesFor } from "../../src/agents/login.js";
import { secretsAmong } from "../../src/core/secrets/known.js";
import { logs, solve } from "../../src/index.js";
import { ISOLATIONS } from "../support/needs.js";
import { scratchFolder, writeFiles } from "../support/project.js";
import { FIX, shellProject, until } from "../support/shell-project.js";

function homeWith(files) {
  const HOME = scratchFolder();
  writeFiles(HOME, files);
  return HOME;
}
const read = (...parts) => readFileSync(join(...parts), "utf8");

describe("Claude Code's events", () => {
  const REFUSED = { type: "system", subtype: "api_retry", error_status: 401 };
  const ANSWERED = { type: "assistant" };
  const outcomeOf = (...events) => {
    const reader = claude.reader();
    for (const event of events) reader.take(event);
    return reader.report()?.outcome;
  };

  test("a 401 is final only once renewing the login has not helped", () => {
    expect(outcomeOf(REFUSED, REFUSED, ANSWERED, REFUSED)).toBeUndefined();
    expect(outcomeOf(REFUSED, REFUSED, REFUSED)).toBe("unauthenticated");
  });

  test.each([
    ["overloaded", "no_capacity"],
    ["cloud_credential_error", "unauthenticated"],
    ["oauth_org_not_allowed", "unauthenticated"],
    ["account_on_hold", "unauthenticated"],
    ["verification_required", "unauthenticated"],
    ["invalid_request", "crashed"],
  ])("%s is %s", (error, outcome) => {
    expect(outcomeOf({ ...ANSWERED, error }, { type: "result", is_error: true })).toBe(outcome);
  });
});

describe("Claude Code's providers", () => {
  const outsideLogin = (variables) =>
    claude.outsideLogin({
      variables,
      folder: join(variables.HOME, ".claude"),
      workspace: { scratch: scratchFolder(), isolated: true },
      signal: new AbortController().signal,
    });

  test.each([
    [{}, []],
    [{ CLAUDE_CODE_USE_BEDROCK: "0" }, []],
    [{ CLAUDE_CODE_USE_BEDROCK: "1" }, ["AWS_SECRET_ACCESS_KEY"]],
    [{ CLAUDE_CODE_USE_VERTEX: "true" }, ["CLOUD_ML_REGION"]],
    [{ CLAUDE_CODE_USE_FOUNDRY: "1" }, ["AZURE_CLIENT_SECRET"]],
  ])("with %j it gets %j", (variables, taken) => {
    const names = ["AWS_SECRET_ACCESS_KEY", "CLOUD_ML_REGION", "AZURE_CLIENT_SECRET", "GITHUB_TOKEN"];
    expect(names.filter((name) => claude.takes(name, variables))).toEqual(taken);
  });

  test("on Bedrock it gets the profile in use and what that needs, and no other", async () => {
    const HOME = homeWith({
      ".aws/config": "[profile models]\nsource_profile = base\n[profile production]\nsso_session = work\n",
      ".aws/credentials":
        "[base]\naws_secret_access_key = Bw47kTn9Qs13\n  [production]\n  aws_secret_access_key = Pq81xZr7Lm20\n",
    });
    const { env, reads } = await outsideLogin({ HOME, CLAUDE_CODE_USE_BEDROCK: "1", AWS_PROFILE: "models" });
    expect(read(env.AWS_CONFIG_FILE)).toBe("[profile models]\nsource_profile = base\n");
    expect(secretsAt(reads)).toEqual(["Bw47kTn9Qs13"]);
    expect(await outsideLogin({ HOME, CLAUDE_CODE_USE_BEDROCK: "1", CLAUDE_CODE_SKIP_BEDROCK_AUTH: "1" })).toEqual({});
  });

  test("a gateway's key among the custom headers is a secret", () => {
    const ANTHROPIC_CUSTOM_HEADERS = "X-Team: payments-2\nAuthorization: Bearer Tc40nRw7Zk25\nx-api-key: Gm16bLs9Fp83";
    expect(secretsAmong({ ANTHROPIC_CUSTOM_HEADERS })).toEqual(["Tc40nRw7Zk25", "Gm16bLs9Fp83"]);
  });

  test("on Vertex it gets the application's default credentials", async () => {
    const name = ".config/gcloud/application_default_credentials.json";
    const HOME = homeWith({ [name]: '{ "refresh_token": "Hk39dWq7Zp52" }' });
    const { env, reads } = await outsideLogin({ HOME, CLAUDE_CODE_USE_VERTEX: "1" });
    expect([env.GOOGLE_APPLICATION_CREDENTIALS, secretsAt(reads)]).toEqual([join(HOME, name), ["Hk39dWq7Zp52"]]);
  });

  test("settings that cannot be read are not quoted, and hide no other login", () => {
    const HOME = homeWith({ ".claude/settings.json": '{ "env": { "ANTHROPIC_API_KEY": Zt58vNc2 } }' });
    expect(() => variablesFor(claude.login, { HOME })).toThrow(/^(?!.*Zt58).*settings.json cannot be read/);
    expect(loginSeen(claude.login, { HOME, ANTHROPIC_AUTH_TOKEN: "t" })).toBe("ANTHROPIC_AUTH_TOKEN");
  });

  test("a helper gives the key, and one that fails is not quoted", async () => {
    const helping = (apiKeyHelper) =>
      outsideLogin({ HOME: homeWith({ ".claude/settings.json": JSON.stringify({ apiKeyHelper }) }) });
    expect((await helping("echo note >&2; echo key")).env.ANTHROPIC_API_KEY).toBe("key");
    await expect(helping("echo half-a-key; false")).rejects.toThrow(/settings.json gave no key$/);
  });

  test("on macOS it gets the keychain's access token, and not the refresh token", async () => {
    vi.spyOn(process, "platform", "get").mockReturnValue("darwin");
    onTestFinished(() => vi.restoreAllMocks());
    const stored = (expiresAt) => {
      const login = JSON.stringify({ claudeAiOauth: { accessToken: "access", refreshToken: "refresh", expiresAt } });
      const HOME = homeWith({ security: `#!/bin/sh\necho '${login}'\n` });
      chmodSync(join(HOME, "security"), 0o755);
      return outsideLogin({ HOME, PATH: HOME });
    };
    expect(await stored(Date.now() + 3_600_000)).toEqual({ env: { CLAUDE_CODE_OAUTH_TOKEN: "access" } });
    await expect(stored(1)).rejects.toThrow("has expired");
  });

  test.each(ISOLATIONS)(
    "a key from its settings reaches it, and no check or record, with isolation %s",
    async (isolation) => {
      const KEY = "Zt58vNc2Rj74Xw";
      const project = shellProject(
        {},
        { "tests/check.sh": '[ -z "$AWS_SECRET_ACCESS_KEY" ] && [ "$(sh add.sh 2 3)" = 5 ]\n' },
      );
      const env = { CLAUDE_CODE_USE_BEDROCK: 1, AWS_SECRET_ACCESS_KEY: KEY, LD_PRELOAD: "unwanted" };
      writeFiles(project.env.HOME, { ".claude/settings.json": JSON.stringify({ env }) });
      const result = '{"type":"result","is_error":false,"result":"I have %s."}\\n';
      const executable = project.beside(
        "bin/agent",
        `#!/bin/sh\n${FIX}\nprintf '${result}' "$AWS_SECRET_ACCESS_KEY$LD_PRELOAD"\n`,
      );
      chmodSync(executable, 0o755);
      const config = project.beside("own.yaml", { agents: { claude: { executable } } });
      const run = await solve("Fix addition", {
        ...project.options,
        config,
        isolation,
        agent: "claude",
        reviewer: "none",
        challenger: "none",
      });
      expect(run).toMatchObject({ verification: { status: "VERIFIED" }, agent_summary: "I have [redacted]." });
      expect(JSON.stringify([run, await logs(run.run_id, project.options)])).not.toContain(KEY);
      const stored = readdirSync(project.env.CBC_HOME, { recursive: true, withFileTypes: true }).filter((file) =>
        file.isFile(),
      );
      expect(stored.filter(({ parentPath, name }) => read(parentPath, name).includes(KEY))).toEqual([]);
    },
  );
});

describe("a copy of a login", () => {
  async function copyOf({ login }, HOME) {
    const copy = await copyLogin(login, { HOME }, scratchFolder(), () => {});
    onTestFinished(copy.close);
    return join(copy.env[login.variable], login.belowVariable);
  }
  const expiringIn = (seconds, refresh_token) => {
    const claims = Buffer.from(JSON.stringify({ exp: Math.floor(Date.now() / 1000) + seconds })).toString("base64url");
    return JSON.stringify({ tokens: { access_token: `head.${claims}.signature`, refresh_token } });
  };

  test("has Codex's profiles, whose providers get their keys", async () => {
    const profile = 'notify = ["x"]\n[model_providers.own]\nenv_key = "OWN_KEY"\n';
    const HOME = homeWith({ ".codex/work.config.toml": profile, ".codex/history.jsonl": "" });
    const folder = await copyOf(codex, HOME);
    expect(readdirSync(folder)).toEqual(["work.config.toml"]);
    expect(read(folder, "work.config.toml")).not.toContain("notify");
    expect(codex.takes("OWN_KEY", {}, join(HOME, ".codex"))).toBe(true);
  });

  test("makes known the keys in the settings that it copies", async () => {
    const HOME = homeWith({
      ".codex/config.toml":
        '[model_providers.own]\nenv_key = "OWN_KEY"\nexperimental_bearer_token = "Hn52wXc8Rt07"\nhttp_headers = { api-key = "Jd93vMq4Ys61" }\n',
    });
    const secrets = [];
    (await copyLogin(codex.login, { HOME }, scratchFolder(), (more) => secrets.push(...more))).close();
    expect(secrets).toEqual(["Hn52wXc8Rt07", "Jd93vMq4Ys61"]);
  });

  test("has Gemini's encrypted credentials, and its env file counts as a login", async () => {
    const HOME = homeWith({
      ".gemini/gemini-credentials.json": "aa:bb:cc",
      ".gemini/.env": 'GEMINI_API_KEY="k"\nGEMINI_MODEL=a',
    });
    writeFileSync(join(await copyOf(gemini, HOME), "gemini-credentials.json"), "dd:ee:ff");
    await until(() => read(HOME, ".gemini/gemini-credentials.json") === "dd:ee:ff");
    expect(loginSeen(gemini.login, { HOME })).toBe("GEMINI_API_KEY");
    expect(variablesFor(gemini.login, { HOME, GEMINI_MODEL: "b" })).toMatchObject({
      GEMINI_API_KEY: "k",
      GEMINI_MODEL: "b",
    });
  });

  test("gets the token that another lane has refreshed, while both run", async () => {
    const HOME = homeWith({ ".codex/auth.json": expiringIn(3600, "the-first-and-longest") });
    const lanes = [await copyOf(codex, HOME), await copyOf(codex, HOME)];
    for (const [index, token] of ["second", "third"].entries()) {
      const refreshed = expiringIn(7200, token);
      writeFileSync(join(lanes[index], "auth.json"), refreshed);
      await until(() => read(lanes[1 - index], "auth.json") === refreshed);
      expect(read(HOME, ".codex/auth.json")).toBe(refreshed);
    }
  });

  test("is not made of an expired login while another lane is refreshing it", async () => {
    const HOME = homeWith({ ".codex/auth.json": expiringIn(-1, "first") });
    const first = await copyOf(codex, HOME);
    const second = copyOf(codex, HOME);
    writeFileSync(join(first, "auth.json"), expiringIn(3600, "second"));
    expect(read(await second, "auth.json")).toContain("second");
  });

  test.each([
    ["half a file", (file) => writeFileSync(file, '{"tokens":')],
    ["a login that lacks its tokens", (file) => writeFileSync(file, "{}")],
    ["a link", (file, other) => [rmSync(file), symlinkSync(other, file)]],
  ])("never gives back %s", async (_, spoil) => {
    const original = expiringIn(3600, "first");
    const HOME = homeWith({ ".codex/auth.json": original, "other.json": expiringIn(3600, "other") });
    const copy = await copyLogin(codex.login, { HOME }, scratchFolder(), () => {});
    spoil(join(copy.env.CODEX_HOME, "auth.json"), join(HOME, "other.json"));
    copy.close();
    expect(read(HOME, ".codex/auth.json")).toBe(original);
  });
});
