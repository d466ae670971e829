// One prompt to an agent, through the protocol's SDK. Only a run with such an agent loads this file.
import { PassThrough, Readable } from "node:stream";
import {
  type AnyMessage,
  type ClientContext,
  client,
  type NewSessionResponse,
  PROTOCOL_VERSION,
  RequestError,
  type RequestPermissionRequest,
  type RequestPermissionResponse,
} from "@agentclientprotocol/sdk";
import { z } from "zod";
import { messageOf, UsageError } from "../../core/errors.js";
import { jsonIn } from "../../core/json.js";
import type { AgentReport } from "../../core/ledger/events.js";
import type { Command, Exit } from "../../core/ports/workspace.js";
import { firstLine } from "../../core/text.js";
import { VERSION } from "../../system/installation.js";
import { GRACE_MS } from "../program.js";
import { lastWordsOf, reportOf, reportOfLastMessage } from "../report.js";
import { isPermitted, type Rights } from "./permission.js";
import { TurnLog } from "./turn-log.js";

export interface PromptRequest {
  prompt: string;
  model: string | undefined;
  rights: Rights;
  maxCostUsd: number;
  /** Aborting asks the agent to cancel, and ends it soon after. */
  signal: AbortSignal;
  /** Starts the agent's program. */
  run(streams: Required<Pick<Command, "stdinStream" | "onLine" | "signal">>): Promise<Exit>;
}

export interface PromptResult {
  report: AgentReport;
  transcript: string;
  reply: string;
}

/** A program that does not speak the protocol may wait for ever. `npx` may first have to download one that does. */
const START_TIMEOUT_MS = 3 * 60 * 1000;
const AUTH_REQUIRED = -32000;
// The protocol has no code for these, and agents pass on their provider's words.
const NO_LOGIN = /\b40[13]\b|unauthori[sz]ed|unauthenticated|authentication|api[ _-]?key|not logged in|credit balance/i;
const NO_CAPACITY = /\b(429|50[023]|529)\b|rate.?limit|too many requests|usage limit|quota|overloaded|at capacity/i;

const Message = z.object({
  jsonrpc: z.literal("2.0"),
  id: z.unknown().optional(),
  method: z.string().optional(),
  params: z.object({ update: z.unknown() }).optional().catch(undefined),
});
/** `usage` is not yet in the stable protocol, but agents send it. */
const Answer = z.object({ stopReason: z.string(), usage: z.unknown().optional() });
type Answer = z.infer<typeof Answer>;

export async function promptAgent(request: PromptRequest): Promise<PromptResult> {
  const log = new TurnLog();
  const [toAgent, fromAgent] = [new PassThrough(), new PassThrough({ objectMode: true })];
  const [overBudget, ending] = [new AbortController(), new AbortController()];
  const cancelled = AbortSignal.any([request.signal, overBudget.signal]);
  let grace: NodeJS.Timeout | undefined;
  const endSoon = (): void => {
    grace ??= setTimeout(() => ending.abort(), GRACE_MS);
  };
  if (cancelled.aborted) ending.abort();
  cancelled.addEventListener("abort", endSoon);

  let hasSpoken = false;
  const starting = setTimeout(() => ending.abort(), START_TIMEOUT_MS);

  function onLine(line: string): void {
    const raw = jsonIn(line);
    const message = Message.safeParse(raw).data;
    if (!message) return log.note(line);
    hasSpoken = true;
    clearTimeout(starting);
    // The SDK would complain on the terminal of each update that is newer than it is.
    if (message.method === "session/update") log.take(message.params?.update);
    else if (message.id !== undefined && message.id !== null) fromAgent.write(raw);
    if ((log.costUsd ?? 0) > request.maxCostUsd) overBudget.abort();
  }

  const running = request.run({ stdinStream: toAgent, onLine, signal: ending.signal }).finally(() => fromAgent.end());
  const answering = client({ name: "cbc" })
    .onRequest("session/request_permission", ({ params }) => answerPermission(params, request.rights, log, cancelled))
    .connectWith(
      {
        readable: Readable.toWeb(fromAgent) as ReadableStream<AnyMessage>,
        writable: new WritableStream({ write: (message) => void toAgent.write(`${JSON.stringify(message)}\n`) }),
      },
      (agent) => converse(agent, request, cancelled),
    )
    .catch((error: unknown) => (error instanceof Error ? error : new Error(messageOf(error))))
    .finally(() => {
      toAgent.end();
      endSoon();
    });
  const [exit, answer] = await Promise.all([running, answering]).finally(() => {
    cancelled.removeEventListener("abort", endSoon);
    for (const timer of [grace, starting]) clearTimeout(timer);
  });
  if (answer instanceof UsageError) throw answer;
  if (!hasSpoken && !cancelled.aborted)
    throw new UsageError(
      `the agent's command did not start the Agent Client Protocol: ${firstLine(exit.output.trim() || log.transcript() || "it printed nothing")}`,
      "Give a program on PATH with what starts that protocol in it, such as `opencode acp` or `copilot --acp`.",
    );

  const usage = log.usage(answer instanceof Error ? null : answer.usage);
  const isFinished = !(answer instanceof Error) && answer.stopReason === "end_turn";
  const [outcome, limit] = request.signal.aborted ? (["timed_out", "time"] as const) : (["crashed", "cost"] as const);
  const report =
    cancelled.aborted && !isFinished
      ? reportOf(outcome, `it was cancelled at its ${limit} limit`)
      : reportOn(answer, log.reply, exit);
  return { report: { ...report, usage }, transcript: `${log.transcript()}\n${exit.output}`, reply: log.reply };
}

async function converse(agent: ClientContext, request: PromptRequest, cancelled: AbortSignal): Promise<Answer> {
  // We offer no files and no terminal, so whatever it does happens in its own process, inside the sandbox.
  const { protocolVersion } = await agent.request("initialize", {
    protocolVersion: PROTOCOL_VERSION,
    clientCapabilities: {},
    clientInfo: { name: "cbc", version: VERSION },
  });
  if (protocolVersion !== PROTOCOL_VERSION)
    throw new UsageError(
      `the agent speaks version ${protocolVersion} of the Agent Client Protocol, and cbc version ${PROTOCOL_VERSION}`,
      "Use another release of it, or run it as a `command` agent.",
    );
  const session = await agent.request("session/new", { cwd: request.rights.cwd, mcpServers: [] });
  const { sessionId } = session;
  if (request.model) await chooseModel(agent, session, request.model);

  cancelled.throwIfAborted();
  // An agent that has gone needs no cancelling.
  const cancel = (): void => void agent.notify("session/cancel", { sessionId }).catch(() => {});
  cancelled.addEventListener("abort", cancel);
  try {
    return Answer.parse(
      await agent.request("session/prompt", { sessionId, prompt: [{ type: "text", text: request.prompt }] }),
    );
  } finally {
    cancelled.removeEventListener("abort", cancel);
  }
}

async function chooseModel(
  agent: ClientContext,
  { sessionId, configOptions }: NewSessionResponse,
  model: string,
): Promise<void> {
  const option = configOptions?.find(({ category }) => category === "model");
  try {
    if (option) await agent.request("session/set_config_option", { sessionId, configId: option.id, value: model });
    else await agent.request("session/set_model", { sessionId, modelId: model });
  } catch (error) {
    if (!(error instanceof RequestError)) throw error;
    throw new UsageError(
      `the agent did not take the model "${model}": ${error.message}`,
      "Name a model that it has, or choose one in its own command or settings.",
    );
  }
}

function answerPermission(
  { toolCall, options }: RequestPermissionRequest,
  rights: Rights,
  log: TurnLog,
  cancelled: AbortSignal,
): RequestPermissionResponse {
  const { kind, title, paths } = log.useOf(toolCall);
  // An answer for "always" could be saved in the user's own settings.
  const offered = (wanted: string): string | undefined => options.find((option) => option.kind === wanted)?.optionId;
  const allowing = !cancelled.aborted && isPermitted(kind, paths, rights) ? offered("allow_once") : undefined;
  const optionId = allowing ?? (cancelled.aborted ? undefined : offered("reject_once"));
  log.endMessage();
  log.note(`cbc ${allowing === undefined ? "refused" : "allowed"} ${kind}: ${title}`);
  return { outcome: optionId === undefined ? { outcome: "cancelled" } : { outcome: "selected", optionId } };
}

function reportOn(answer: Answer | Error, reply: string, exit: Exit): AgentReport {
  if (answer instanceof RequestError) {
    const said = [answer.message, answer.data && JSON.stringify(answer.data)].filter(Boolean).join(" ");
    // Gemini CLI gives the HTTP status as the code.
    const text = `${answer.code} ${said}`;
    if (NO_CAPACITY.test(text)) return reportOf("no_capacity", said);
    return reportOf(answer.code === AUTH_REQUIRED || NO_LOGIN.test(text) ? "unauthenticated" : "crashed", said);
  }
  if (answer instanceof Error) return reportOf("crashed", lastWordsOf(exit));
  if (answer.stopReason === "end_turn") return reportOfLastMessage(reply);
  if (answer.stopReason === "refusal") return reportOf("declined", reply || "its model refused the task");
  return reportOf("crashed", `it stopped early (${answer.stopReason})`);
}
