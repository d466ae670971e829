import { join } from "node:path";
import { parseEnv } from "node:util";
import { stringify } from "smol-toml";
import { z } from "zod";
import type { AgentReport } from "../core/ledger/events.js";
import { readIfPresent, writeAtomically } from "../system/files.js";
import { googleCloudLogin } from "./cloud-login.js";
import { permittedCommands } from "./permitted-commands.js";
import type { AgentProgram, EventReader, Variables } from "./program.js";
import { reportOf, reportOfLastMessage } from "./report.js";

const tokens = z.int().catch(0);
const Event = z.discriminatedUnion("type", [
  z.object({ type: z.literal("message"), role: z.literal("assistant"), content: z.string() }),
  z.object({ type: z.literal("tool_use") }),
  z.object({
    type: z.literal("result"),
    status: z.string(),
    error: z.object({ message: z.string() }).nullable().catch(null),
    stats: z.object({ input_tokens: tokens, cached: tokens, output_tokens: tokens }).nullable().catch(null),
  }),
]);

/** After an API error it exits with the HTTP status, modulo 256. */
const OUTCOME_OF_EXIT = new Map<number | null, AgentReport["outcome"]>([
  ...[429, 500, 503].map((status) => [status % 256, "no_capacity"] as const),
  ...[401, 403].map((status) => [status % 256, "unauthenticated"] as const),
  [41, "unauthenticated"],
]);

const READING = ["read_file", "read_many_files", "glob", "grep_search", "list_directory"];
const EDITING = ["write_file", "replace"];
const ESSENTIAL_SETTINGS = ["security", "privacy", "telemetry", "general", "model"];

export const gemini: AgentProgram = {
  name: "gemini",
  install: "npm install -g @google/gemini-cli",
  login: {
    variable: "GEMINI_CLI_HOME",
    belowVariable: ".gemini",
    belowHome: ".gemini",
    credentials: ["oauth_creds.json", "gemini-credentials.json"],
    keys: ["GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_CLOUD_ACCESS_TOKEN"],
    withStoredVariables(variables, folder) {
      const text = readIfPresent(join(folder, ".env")) ?? readIfPresent(join(folder, "../.env")) ?? "";
      return { ...(parseEnv(text) as Variables), ...variables };
    },
    settings: {
      files: /^settings\.json$/,
      essentials(text) {
        const withoutComments = text.replace(/("(?:\\.|[^"\\])*")|\/\/.*|\/\*[^]*?\*\//g, "$1");
        const settings = JSON.parse(withoutComments.trim() || "{}") as Record<string, unknown>;
        return JSON.stringify(Object.fromEntries(ESSENTIAL_SETTINGS.map((key) => [key, settings[key]])));
      },
    },
  },
  // Not GEMINI_CLI_TRUST_WORKSPACE: with it, the repository's hooks and MCP servers run.
  takes: (variable) =>
    /^(GEMINI_(API_KEY|MODEL)|GOOGLE_(API_KEY|\w+_BASE_URL|GENAI_\w+|CLOUD_(PROJECT|LOCATION|ACCESS_TOKEN))|CODE_ASSIST_ENDPOINT)$/.test(
      variable,
    ),
  outsideLogin: ({ variables }) =>
    variables.GOOGLE_GENAI_USE_VERTEXAI === "true" && !variables.GOOGLE_API_KEY ? googleCloudLogin(variables) : {},

  async launch({ spec, assignment, workspace }) {
    const tools = assignment.answerSchema ? [] : spec.tools;
    // The tests that it runs are its own code, so without our sandbox it gets no shell.
    const shell = {
      toolName: "run_shell_command",
      commandPrefix: permittedCommands(assignment.contract),
      decision: "allow",
      priority: 950,
    };
    const rules = [
      { toolName: "*", decision: "deny", priority: 900 },
      { toolName: [...READING, ...(tools.includes("edit") ? EDITING : [])], decision: "allow", priority: 950 },
    ];
    const policy = join(workspace.scratch, "policy.toml");
    writeAtomically(
      policy,
      stringify({ rule: workspace.isolated && tools.includes("shell") ? [...rules, shell] : rules }),
    );
    return {
      args: [
        ...["-o", "stream-json", "--skip-trust", "--approval-mode", tools.includes("edit") ? "auto_edit" : "default"],
        ...(spec.model ? ["-m", spec.model] : []),
        ...["-e", "none", "--policy", policy],
      ],
    };
  },

  reader(): EventReader {
    let lastMessage = "";
    let result: Extract<z.infer<typeof Event>, { type: "result" }> | undefined;
    return {
      take(raw) {
        const event = Event.safeParse(raw).data;
        if (event?.type === "message") lastMessage += event.content;
        if (event?.type === "tool_use") lastMessage = "";
        if (event?.type === "result") result = event;
        return result !== undefined;
      },
      reply: () => lastMessage,
      report({ code, output }) {
        const stats = result?.stats;
        const usage = stats
          ? {
              input_tokens: stats.input_tokens,
              cached_input_tokens: stats.cached,
              output_tokens: stats.output_tokens,
              cost_usd: null,
            }
          : null;
        if (result?.status === "success") return reportOfLastMessage(lastMessage, { usage });
        const message = result?.error?.message ?? output.trim().split("\n").at(-1) ?? "";
        // The live API answers a bad key with 400.
        const outcome = /API key not valid|API_KEY_INVALID/.test(message)
          ? "unauthenticated"
          : OUTCOME_OF_EXIT.get(code);
        return outcome || result ? reportOf(outcome ?? "crashed", message, { usage }) : null;
      },
    };
  },
};
