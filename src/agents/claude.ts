import { z } from "zod";
import type { AgentReport } from "../core/ledger/events.js";
import { addUsage, NO_USAGE, type Usage } from "../core/run/usage.js";
import { findProgram } from "../system/process/process.js";
import { findSandbox } from "../system/process/sandbox/sandbox.js";
import { claudeLogin, claudeOutsideLogin, isClaudeVariable } from "./claude-login.js";
import { permittedCommands } from "./permitted-commands.js";
import { type AgentProgram, costLimitOf, type EventReader, type LaunchSettings } from "./program.js";
import { reportOf, reportOfLastMessage } from "./report.js";

/** Of the year 9999. A `Date` refuses to print one much later. */
const LAST_SECOND = 253_402_300_799;

const tokens = z.int().catch(0);
const Used = z
  .object({
    input_tokens: tokens,
    output_tokens: tokens,
    cache_read_input_tokens: tokens,
    cache_creation_input_tokens: tokens,
  })
  .transform(
    (used): Usage => ({
      input_tokens: used.input_tokens + used.cache_read_input_tokens + used.cache_creation_input_tokens,
      cached_input_tokens: used.cache_read_input_tokens,
      output_tokens: used.output_tokens,
      cost_usd: null,
    }),
  );
const Event = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("assistant"),
    error: z.string().catch(""),
    message: z.object({ id: z.string(), usage: Used }).nullable().catch(null),
  }),
  z.object({ type: z.literal("system"), subtype: z.literal("api_retry"), error_status: z.literal(401) }),
  z.object({
    type: z.literal("rate_limit_event"),
    rate_limit_info: z.object({ status: z.literal("rejected"), resetsAt: z.number().min(0).max(LAST_SECOND) }),
  }),
  z.object({
    type: z.literal("result"),
    // An API failure has the subtype "success", so only this tells.
    is_error: z.boolean(),
    result: z.string().catch(""),
    errors: z.array(z.string()).catch([]),
    total_cost_usd: z.number().nullable().catch(null),
    usage: Used.nullable().catch(null),
    structured_output: z.json().optional(),
  }),
]);

const OUTCOME_OF_ERROR = new Map<string, AgentReport["outcome"]>([
  ...["rate_limit", "overloaded", "server_error"].map((error) => [error, "no_capacity"] as const),
  ...[
    ...["authentication_failed", "cloud_credential_error", "billing_error"],
    ...["oauth_org_not_allowed", "account_on_hold", "verification_required"],
  ].map((error) => [error, "unauthenticated"] as const),
]);

/** After a 401 it renews an expired login and goes on. With a bad key, it would go on retrying for minutes. */
const MAX_REFUSALS_IN_A_ROW = 3;

const READING = ["Read", "Glob", "Grep"];
const OWN_SANDBOX = JSON.stringify({
  sandbox: { enabled: true, failIfUnavailable: true, allowUnsandboxedCommands: false },
});

export const claude: AgentProgram = {
  name: "claude",
  install: "npm install -g @anthropic-ai/claude-code",
  login: claudeLogin,
  takes: isClaudeVariable,
  outsideLogin: claudeOutsideLogin,

  isMetered: (variables) =>
    Object.keys(variables).some(
      (name) => variables[name] && /^(ANTHROPIC_(API_KEY|AUTH_TOKEN)|CLAUDE_CODE_USE_\w+)$/.test(name),
    ),

  async launch(setting) {
    const { spec, assignment } = setting;
    const budget = costLimitOf(spec, assignment);
    return {
      args: [
        ...["-p", "--output-format", "stream-json", "--verbose", "--no-session-persistence"],
        // Otherwise it runs the hooks and MCP servers that the repository declares.
        ...["--setting-sources", "", "--strict-mcp-config"],
        ...(spec.model ? ["--model", spec.model] : []),
        ...(Number.isFinite(budget) ? ["--max-budget-usd", String(budget)] : []),
        ...(assignment.answerSchema ? asReviewer(assignment.answerSchema) : await asBuilder(setting)),
      ],
      // Without the first, an "@path" in a test's output would put that file into the prompt.
      env: { CLAUDE_CODE_DISABLE_ATTACHMENTS: "1", CLAUDE_CODE_MAX_RETRIES: "5", DISABLE_AUTOUPDATER: "1" },
    };
  },

  reader(): EventReader {
    let errorClass = "";
    let refusals = 0;
    let reply = "";
    const usedByMessage = new Map<string, Usage>();
    let resumesAt: string | null = null;
    let report: AgentReport | null = null;
    return {
      take(raw) {
        const event = Event.safeParse(raw).data;
        if (event?.type === "assistant") {
          errorClass = event.error;
          refusals = 0;
          if (event.message) usedByMessage.set(event.message.id, event.message.usage);
        }
        if (event?.type === "rate_limit_event")
          resumesAt = new Date(event.rate_limit_info.resetsAt * 1000).toISOString();
        if (event?.type === "system" && ++refusals >= MAX_REFUSALS_IN_A_ROW)
          report = reportOf("unauthenticated", "the provider refused the key (401)");
        if (event?.type === "result") {
          const usage = event.usage && { ...event.usage, cost_usd: event.total_cost_usd };
          reply = event.structured_output === undefined ? event.result : JSON.stringify(event.structured_output);
          report = event.is_error
            ? reportOf(OUTCOME_OF_ERROR.get(errorClass) ?? "crashed", event.result || event.errors.join("\n"), {
                usage,
                resumes_at: resumesAt,
              })
            : reportOfLastMessage(event.result, { usage });
        }
        return report !== null;
      },
      report: () => report,
      reply: () => reply,
      usageSoFar: () => (usedByMessage.size > 0 ? [...usedByMessage.values()].reduce(addUsage, NO_USAGE) : null),
    };
  },
};

function asReviewer(schema: object): string[] {
  return [
    ...["--safe-mode", "--restricted", "--disable-slash-commands", "--permission-mode", "dontAsk"],
    ...["--json-schema", JSON.stringify(schema), "--tools", READING.join()],
  ];
}

async function asBuilder({ spec: { tools }, assignment, workspace }: LaunchSettings): Promise<string[]> {
  // The tests that it runs are its own code. With no sandbox, ours or its own, it gets no shell.
  const hasShell = tools.includes("shell") && (workspace.isolated || (await hasOwnSandbox(workspace.env.PATH)));
  const shellRules = permittedCommands(assignment.contract).flatMap((command) => [
    `Bash(${command})`,
    `Bash(${command} *)`,
  ]);
  const own = [...READING, ...(tools.includes("edit") ? ["Edit", "Write"] : []), ...(hasShell ? ["Bash"] : [])];
  return [
    ...["--permission-mode", "acceptEdits", "--permission-prompts", "none"],
    ...(hasShell && !workspace.isolated ? ["--settings", OWN_SANDBOX] : []),
    ...["--tools", own.join()],
    ...(hasShell ? ["--allowedTools", ...shellRules] : []),
  ];
}

async function hasOwnSandbox(path: string | undefined): Promise<boolean> {
  return (
    process.platform === "darwin" || (findProgram("socat", path) !== null && "program" in (await findSandbox(path)))
  );
}
