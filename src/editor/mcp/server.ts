import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import type { RequestHandlerExtra } from "@modelcontextprotocol/sdk/shared/protocol.js";
import type { CallToolResult, ServerNotification, ServerRequest } from "@modelcontextprotocol/sdk/types.js";
import type { Options } from "../../index.js";
import { defaultBase, projectRoot } from "../../library/session/working-files.js";
import { VERSION } from "../../system/installation.js";
import { clientDisconnected } from "../disconnect.js";
import { errorText } from "../error-text.js";
import { PendingCalls } from "../pending-calls.js";
import { progressListeners } from "../progress.js";
import { MCP_TOOLS, type McpTool } from "./tools.js";

export interface McpOptions extends Pick<Options, "config" | "isolation" | "signal"> {
  /** Any folder of the project. The default is the current one. */
  repository?: string;
  /** What `verify` compares with. The default is the base that it would take when the server starts. */
  base?: string;
}

type Request = RequestHandlerExtra<ServerRequest, ServerNotification>;

/** Clients give up on a call that is silent for a minute, and a test suite often is. */
const HEARTBEAT_MS = 10_000;

/** Serves the tools on standard input and output, until the client leaves or the signal aborts. */
export async function serveMcp({ config, isolation, signal, ...named }: McpOptions): Promise<void> {
  const repository = await projectRoot(named.repository ?? ".");
  // On the default branch, an agent's own commits would otherwise become its base. A fault here recurs in `verify`.
  const first = await defaultBase(repository).catch(() => null);
  const base = async (): Promise<string> => named.base ?? defaultBase(repository, first);
  const pendingCalls = new PendingCalls();

  async function call(tool: McpTool, input: unknown, request: Request): Promise<CallToolResult> {
    const tell = progressOf(request);
    const heartbeat = setInterval(tell, HEARTBEAT_MS);
    try {
      const { text, value } = await pendingCalls.run(
        (own) =>
          tool.answer(input, {
            base,
            options: { repository, config, isolation, signal: own, ...progressListeners(tell) },
          }),
        request.signal,
      );
      return { content: [{ type: "text", text }], structuredContent: value };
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
      (given, request) => call(tool, given, request),
    );
  }
  await server.connect(new StdioServerTransport());
  await clientDisconnected(signal);
  await pendingCalls.endAll();
  await server.close();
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
