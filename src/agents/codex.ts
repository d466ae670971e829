import { join } from "node:path";
import { parse, stringify } from "smol-toml";
import { z } from "zod";
import { CodexOptions } from "../core/agent-spec.js";
import { UsageError } from "../core/errors.js";
import { jsonIn } from "../core/json.js";
import type { AgentReport } from "../core/ledger/events.js";
import { firstLine } from "../core/text.js";
import { namesInFolder, readIfPresent, writeAtomically } from "../system/files.js";
import type { AgentProgram, EventReader } from "./program.js";
import { reportOf, reportOfLastMessage } from "./report.js";

const tokens = z.int().catch(0);
// Events and items of type "error" are only warnings and retry notices.
const Event = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("item.completed"),
    item: z.object({ type: z.literal("agent_message"), text: z.string() }),
  }),
  z.object({
    type: z.literal("turn.completed"),
    usage: z
      .object({ input_tokens: tokens, cached_input_tokens: tokens, output_tokens: tokens })
      .nullable()
      .catch(null),
  }),
  z.object({ type: z.literal("turn.failed"), error: z.object({ message: z.string() }) }),
]);

// A failure carries no status, only its text.
const NO_CAPACITY = /status:? (429|5\d\d)|usage limit|at capacity|high demand|stream disconnected|connection failed/i;
const NO_LOGIN = /status:? 40[13]|missing environment variable|quota exceeded|not logged in|(log|sign) in again/i;

const Subscription = z.object({ tokens: z.object({ access_token: z.string() }) });
const Claims = z.object({ exp: z.number() });

/** Each profile has a file of its own, NAME.config.toml. */
const CONFIG_FILE = /(^|\.)config\.toml$/;
const ESSENTIAL_SETTING = /^(model\w*|profiles?|analytics|\w+_base_url|forced_\w+|cli_auth_credentials_store)$/;
const SETTINGS = [
  'approval_policy="never"',
  'web_search="disabled"',
  "agents.enabled=false",
  "check_for_update_on_startup=false",
  // Hides keys from the commands that it runs.
  "shell_environment_policy.ignore_default_excludes=false",
  "sandbox_workspace_write.exclude_slash_tmp=true",
];
const FEATURES_OFF = ["multi_agent", "goals", "apps", "plugins", "hooks", "unbounded_connection_retries"];

export const codex: AgentProgram = {
  name: "codex",
  install: "npm install -g @openai/codex",
  login: {
    variable: "CODEX_HOME",
    belowVariable: "",
    belowHome: ".codex",
    credentials: ["auth.json"],
    keys: ["CODEX_API_KEY", "OPENAI_API_KEY"],
    expiresAtMs(credentials) {
      const [, payload = ""] = Subscription.safeParse(credentials).data?.tokens.access_token.split(".") ?? [];
      const seconds = Claims.safeParse(jsonIn(Buffer.from(payload, "base64url").toString())).data?.exp;
      return seconds && seconds * 1000;
    },
    settings: {
      files: CONFIG_FILE,
      essentials: (text) =>
        stringify(Object.fromEntries(Object.entries(parse(text)).filter(([key]) => ESSENTIAL_SETTING.test(key)))),
    },
  },
  takes: (name, _, folder) =>
    /^(CODEX_(API_KEY|REFRESH_TOKEN_URL_OVERRIDE)|OPENAI_\w+)$/.test(name) || providerKeys(folder).includes(name),

  async launch({ spec, assignment, workspace, probe }) {
    const options = spec.codex ?? CodexOptions.parse({});
    const { answerSchema } = assignment;
    const mayEdit = !answerSchema && spec.tools.includes("edit");
    const sandbox = mayEdit ? (options.sandbox ?? "workspace-write") : "read-only";
    const unconfined = options.dangerously_bypass_approvals === true || sandbox === "danger-full-access";
    // If its sandbox cannot start, every command fails and it still exits 0.
    const trial = unconfined ? null : await probe(["sandbox", "--", "/bin/sh", "-c", ":"]);
    const sandboxFails = trial !== null && trial.ending !== "stopped" && trial.code !== 0;
    if (sandboxFails && !workspace.isolated) {
      throw new UsageError(
        `Codex's sandbox cannot start here: ${firstLine(trial.output)}`,
        "Allow user namespaces for bubblewrap, or choose another --agent.",
      );
    }

    const { model } = spec;
    // It reads files through its shell, but one that must not write gets none where its sandbox cannot hold it.
    const hasShell = (answerSchema !== null || spec.tools.includes("shell")) && (mayEdit || !sandboxFails);
    // A project that the user once trusted would have its MCP commands run outside the sandbox.
    const distrust = `projects={${JSON.stringify(workspace.root)}={trust_level="untrusted"}}`;
    return {
      args: [
        ...[
          "exec",
          "--json",
          "--ephemeral",
          "--skip-git-repo-check",
          "-C",
          join(workspace.root, assignment.contract.folder),
        ],
        ...(options.dangerously_bypass_approvals
          ? ["--dangerously-bypass-approvals-and-sandbox"]
          : ["-s", sandboxFails && mayEdit ? "danger-full-access" : sandbox]),
        ...[...SETTINGS, distrust, ...options.config_overrides].flatMap((setting) => ["-c", setting]),
        ...[...FEATURES_OFF, ...(hasShell ? [] : ["shell_tool"])].flatMap((feature) => ["--disable", feature]),
        ...(answerSchema ? asReviewer(answerSchema, workspace.scratch) : []),
        ...(model ? [`--model=${model}`] : []),
        ...(options.profile ? [`--profile=${options.profile}`] : []),
        ...options.add_dirs.flatMap((folder) => ["--add-dir", folder]),
        "-",
      ],
      writes: options.add_dirs,
    };
  },

  reader(): EventReader {
    let lastMessage = "";
    let report: AgentReport | null = null;
    return {
      take(raw) {
        const event = Event.safeParse(raw).data;
        if (event?.type === "item.completed") lastMessage = event.item.text;
        if (event?.type === "turn.completed")
          report = reportOfLastMessage(lastMessage, { usage: event.usage && { ...event.usage, cost_usd: null } });
        if (event?.type === "turn.failed") {
          const { message } = event.error;
          report = reportOf(
            NO_LOGIN.test(message) ? "unauthenticated" : NO_CAPACITY.test(message) ? "no_capacity" : "crashed",
            message,
            { resumes_at: resetTimeIn(message) },
          );
        }
        return report !== null;
      },
      report: () => report,
      reply: () => lastMessage,
    };
  },
};

function asReviewer(schema: object, scratch: string): string[] {
  const file = join(scratch, "answer.schema.json");
  writeAtomically(file, JSON.stringify(schema));
  const settings = ["project_doc_max_bytes=0", "skills.include_instructions=false"];
  return ["--ignore-rules", ...settings.flatMap((setting) => ["-c", setting]), "--output-schema", file];
}

/** It names the time by this machine's clock, with a date only if that is not today's. */
export function resetTimeIn(message: string, now = new Date()): string | null {
  const [, date, time] = /try again at (?:(\w+ \d+\w*, \d{4}) )?(\d+:\d\d [AP]M)/i.exec(message) ?? [];
  const minute = Date.parse(`${date?.replace(/(?<=\d)[a-z]+/, "") ?? now.toDateString()} ${time}`);
  // The seconds are cut off, so the reset lies somewhere in that minute.
  return time && minute ? new Date(minute + 60_000).toISOString() : null;
}

/** The variables that the user's own providers take their keys from. */
function providerKeys(folder: string): string[] {
  const files = namesInFolder(folder).filter((name) => CONFIG_FILE.test(name));
  const config = files.map((name) => readIfPresent(join(folder, name))).join("\n");
  return [...config.matchAll(/\benv_key\s*=\s*["'](\w+)["']/g)].map(([, name = ""]) => name);
}
