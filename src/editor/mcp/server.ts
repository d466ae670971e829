import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import type { RequestHandlerExtra } from "@modelcontextprotocol/sdk/shared/protocol.js";
import type { CallToolResult, ServerNotification, ServerRequest } from "@modelcontextprotocol/sdk/types.js";
import type { Options } from "../../index.js";
import { defaultBase, projectRoot } from "../../library/session/working-files.js";
import { VERSION } from "../../system/installation.js";
import { complaintOf } from "../complaint.js";
import { departure } from "../departure.js";
import { Errands } from "../errands.js";
import { telling } from "../progress.js";
import { TOOLS, type Tool } from "./tools.js";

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
  const errands = new Errands();

  async function call(tool: Tool, input: unknown, request: Request): Promise<CallToolResult> {
    const tell = progressOf(request);
    const heartbeat = setInterval(tell, HEARTBEAT_MS);
    try {
      const { text, value } = await errands.run(
        (own) =>
          tool.answer(input, { base, options: { repository, config, isolation, signal: own, ...telling(tell) } }),
        request.signal,
      );
      return { content: [{ type: "text", text }], structuredContent: value };
    } catch (error) {
      return { content: [{ type: "text", text: complaintOf(error) }], isError: true };
    } finally {
      clearInterval(heartbeat);
    }
  }

  const server = new McpServer(
    { name: "cbc", version: VERSION },
    { instructions: "Call verify before you say that a change is done, and mend what it finds." },
  );
  for (const [name, tool] of Object.entries(TOOLS)) {
    const { description, input, output, isReadOnly } = tool;
    const annotations = { readOnlyHint: isReadOnly, destructiveHint: false, openWorldHint: false };
    server.registerTool(
      name,
      { description, inputSchema: input, outputSchema: output, annotations },
      (given, request) => call(tool, given, request),
    );
  }
  await server.connect(new StdioServerTransport());
  await departure(signal);
  await errands.endAll();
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
