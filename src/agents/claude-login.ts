// The ways in which Claude Code logs in: a key, a subscription, a helper command, or a cloud account.
import { join } from "node:path";
import { z } from "zod";
import { UsageError } from "../core/errors.js";
import { jsonIn } from "../core/json.js";
import { isFile } from "../system/files.js";
import { runProcess } from "../system/process/process.js";
import { pickVariables } from "../system/toolchains.js";
import { awsLogin, googleCloudLogin } from "./cloud-login.js";
import { readSettings } from "./login.js";
import type { Login, LoginContext, OutsideLogin, Variables } from "./program.js";

const HELPER_TIMEOUT_MS = 60_000;
const KEYS = ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"];
const OWN_VARIABLE =
  /^(ANTHROPIC_\w+|CLAUDE_CODE_(OAUTH_TOKEN|MAX_RETRIES|USE_\w+|SKIP_\w+_AUTH|DISABLE_(NONESSENTIAL_TRAFFIC|EXPERIMENTAL_BETAS))|DISABLE_TELEMETRY)$/;
const CLOUD_VARIABLES = {
  BEDROCK: /^AWS_/,
  ANTHROPIC_AWS: /^AWS_/,
  VERTEX: /^(CLOUD_ML_REGION|VERTEX_REGION_\w+|GOOGLE_CLOUD_(QUOTA_)?PROJECT|GCLOUD_PROJECT)$/,
  FOUNDRY: /^AZURE_/,
};
type Cloud = keyof typeof CLOUD_VARIABLES;
const CLOUDS = Object.keys(CLOUD_VARIABLES) as Cloud[];

const Settings = z.object({
  env: z.record(z.string(), z.coerce.string()).catch({}),
  model: z.string().optional().catch(undefined),
  apiKeyHelper: z.string().optional().catch(undefined),
});
const Subscription = z.object({ claudeAiOauth: z.object({ accessToken: z.string(), expiresAt: z.number() }) });

export const claudeLogin: Login = {
  variable: "CLAUDE_CONFIG_DIR",
  belowVariable: "",
  belowHome: ".claude",
  credentials: [".credentials.json"],
  keys: [...KEYS, ...CLOUDS.map((cloud) => `CLAUDE_CODE_USE_${cloud}`)],
  expiresAtMs: (credentials) => Subscription.safeParse(credentials).data?.claudeAiOauth.expiresAt,
  // It runs with no settings file, since one can also hold hooks and permissions.
  withStoredVariables(variables, folder) {
    const { env, model } = settingsIn(folder);
    return { ANTHROPIC_MODEL: model, ...variables, ...env };
  },
};

/** A cloud account's variables are passed only where that cloud is the provider. */
export function isClaudeVariable(name: string, variables: Variables): boolean {
  const cloud = cloudOf(variables);
  return OWN_VARIABLE.test(name) || (cloud !== undefined && CLOUD_VARIABLES[cloud].test(name));
}

export async function claudeOutsideLogin(context: LoginContext): Promise<OutsideLogin> {
  const { variables, folder, workspace } = context;
  const cloud = cloudOf(variables);
  if (cloud && !isOn(variables[`CLAUDE_CODE_SKIP_${cloud}_AUTH`])) {
    if (cloud === "FOUNDRY") return {};
    return cloud === "VERTEX" ? googleCloudLogin(variables) : awsLogin(variables, workspace.scratch);
  }
  if (KEYS.some((name) => variables[name])) return {};

  const { apiKeyHelper } = settingsIn(folder);
  if (apiKeyHelper) {
    const key = await outputOf(["/bin/sh", "-c", apiKeyHelper], context);
    // Claude Code sends a helper's key in both headers.
    if (key) return { env: { ANTHROPIC_API_KEY: key, ANTHROPIC_AUTH_TOKEN: key } };
    if (context.signal.aborted) return {};
    throw new UsageError(
      `the apiKeyHelper in ${join(folder, "settings.json")} gave no key`,
      "Run that command yourself to see why, or set ANTHROPIC_API_KEY.",
    );
  }
  const isInKeychain = process.platform === "darwin" && !cloud && !isFile(join(folder, ".credentials.json"));
  return isInKeychain && workspace.isolated ? keychainLogin(context) : {};
}

/** A sandbox cannot reach the keychain. It gets the access token alone, so that it cannot use up the refresh token. */
async function keychainLogin(context: LoginContext): Promise<OutsideLogin> {
  // Another folder's login has another name, and the usual one may be another account's.
  if (context.variables.CLAUDE_CONFIG_DIR) return {};
  const stored = await outputOf(["security", "find-generic-password", "-s", "Claude Code-credentials", "-w"], context);
  const login = Subscription.safeParse(jsonIn(stored ?? "")).data?.claudeAiOauth;
  if (login && login.expiresAt < Date.now())
    throw new UsageError(
      "Claude Code's login has expired, and cannot be renewed under isolation",
      "Start `claude` once, or set CLAUDE_CODE_OAUTH_TOKEN to what `claude setup-token` prints.",
    );
  return login ? { env: { CLAUDE_CODE_OAUTH_TOKEN: login.accessToken } } : {};
}

/** Runs a command of the user's own, outside any sandbox. What it prints is never shown. */
async function outputOf(argv: [string, ...string[]], { variables, signal }: LoginContext): Promise<string | null> {
  const lines: string[] = [];
  const { code } = await runProcess({
    argv,
    cwd: variables.HOME ?? "/",
    env: pickVariables(variables, () => true),
    timeoutMs: HELPER_TIMEOUT_MS,
    signal,
    onLine: (line) => lines.push(line),
  });
  return code === 0 ? lines.join("\n").trim() : null;
}

function settingsIn(folder: string): z.infer<typeof Settings> {
  return readSettings(join(folder, "settings.json"), (text) => Settings.parse(JSON.parse(text.trim() || "{}")));
}

function cloudOf(variables: Variables): Cloud | undefined {
  return CLOUDS.find((cloud) => isOn(variables[`CLAUDE_CODE_USE_${cloud}`]));
}

function isOn(value = ""): boolean {
  return /^(1|true|yes|on)$/i.test(value);
}
