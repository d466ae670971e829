import { dirname } from "node:path";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import type { RequestHandlerExtra } from "@modelcontextprotocol/sdk/shared/protocol.js";
import type { CallToolResult, ServerNotification, ServerRequest } from "@modelcontextprotocol/sdk/types.js";
import type { Options } from "../../index.js";
import { defaultBase, projectRoot, workingTree } from "../../library/session/working-files.js";
import { VERSION } from "../../system/installation.js";
import { findProgram } from "../../system/process/process.js";
import { isVirtualEnv } from "../../workspaces/python-environments.js";
import { clientDisconnected } from "../disconnect.js";
import { errorText } from "../error-text.js";
import { PendingCalls } from "../pending-calls.js";
import { progressListeners } from "../progress.js";
import { LongCalls } from "./long-calls.js";
import { type Answer, MCP_TOOLS, type McpTool } from "./tools.js";

export interface McpOptions extends Pick<Options, "config" | "isolation" | "signal"> {
  /** Any folder of the project. The default is the current one. */
  repository?: string;
  /** What `verify` compares with. The default is the base that it would take when the server starts. */
  base?: string;
}

type Request = RequestHandlerExtra<ServerRequest, ServerNotification>;

/** Some clients give up on a call that is silent for a minute, and a test suite often is. */
const HEARTBEAT_MS = 10_000;
/** Others give up after a fixed time, whatever its progress: Codex after one or two minutes, and Gemini CLI after ten. */
const MAX_WAIT_MS: readonly [client: RegExp, ms: number][] = [
  [/^codex/i, 50_000],
  [/^gemini/i, 540_000],
];
const NOT_FINISHED =
  "Not finished, so there is no result yet. The work goes on: change no file, and call this tool again with the same input.";

/** Serves the tools on standard input and output, until the client leaves or the signal aborts. */
export async function serveMcp({ config, isolation, signal, ...named }: McpOptions): Promise<void> {
  const repository = await projectRoot(named.repository ?? ".");
  // On the default branch, an agent's own commits would otherwise become its base. A fault here recurs in `verify`.
  const first = await defaultBase(repository).catch(() => null);
  const base = async (): Promise<string> => named.base ?? defaultBase(repository, first);
  const env = withVirtualEnv(process.env);
  const pendingCalls = new PendingCalls();
  const longCalls = new LongCalls<Answer>();

  async function call(name: string, tool: McpTool, input: unknown, request: Request): Promise<CallToolResult> {
    const tell = progressOf(request);
    const heartbeat = setInterval(tell, HEARTBEAT_MS);
    const start = (cancelled: AbortSignal): Promise<Answer> =>
      pendingCalls.run(
        (own) =>
          tool.answer(input, {
            base,
            options: { repository, config, isolation, env, signal: own, ...progressListeners(tell) },
          }),
        cancelled,
      );
    try {
      const [, waitMs] =
        MAX_WAIT_MS.find(([client]) => client.test(server.server.getClientVersion()?.name ?? "")) ?? [];
      const answer = await (waitMs === undefined
        ? start(request.signal)
        : longCalls.wait(
            {
              key: JSON.stringify([name, input]),
              tree: await workingTree(repository, { config }),
              waitMs,
              signal: request.signal,
            },
            start,
          ));
      if (!answer) return { content: [{ type: "text", text: NOT_FINISHED }], isError: true };
      return { content: [{ type: "text", text: answer.text }], structuredContent: answer.value };
    } catch (error) {
      return { content: [{ type: "text", text: errorText(error) }], isError: true };
    } finally {
      clearInterval(heartbeat);
    }
  }

  const server = new McpServer(
    { name: "cbc", version: VERSION },
    { instructions: "Call verify before you say that a change is done, and fix what it finds." },
  );
  for (const [name, tool] of Object.entries(MCP_TOOLS)) {
    const { description, input, output, isReadOnly } = tool;
    const annotations = { readOnlyHint: isReadOnly, destructiveHint: false, openWorldHint: false };
    server.registerTool(
      name,
      { description, inputSchema: input, outputSchema: output, annotations },
      (given, request) => call(name, tool, given, request),
    );
  }
  await server.connect(new StdioServerTransport());
  await clientDisconnected(signal);
  await pendingCalls.endAll();
  await server.close();
}

/** Clients such as Codex pass on PATH and withhold VIRTUAL_ENV, by which Python's tools know the environment in use. */
function withVirtualEnv(variables: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const python = findProgram("python", variables.PATH);
  const folder = python && dirname(dirname(python));
  return folder && isVirtualEnv(folder) ? { VIRTUAL_ENV: folder, ...variables } : variables;
}

/** With no message, it says the last one again. */
function progressOf({ _meta, sendNotification }: Request): (message?: string) => void {
  const progressToken = _meta?.progressToken;
  let progress = 0;
  let last = "Starting";
  return (message = last) => {
    last = message;
    if (progressToken === undefined) return;
    const params = { progressToken, progress: ++progress, message };
    // A client that has gone is noticed by its input's end.
    sendNotification({ method: "notifications/progress", params }).catch(() => {});
  };
}
