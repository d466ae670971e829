import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const frames = (events) => events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");

/** Each provider's way of streaming one reply: a `text`, or a call of a `tool` with its `input`. */
const DIALECTS = [
  {
    path: /(\/v1\/messages|:streamRawPredict)(\?|$)/,
    stream: ({ text, tool, input }, id) =>
      frames([
        {
          type: "message_start",
          message: {
            id,
            type: "message",
            role: "assistant",
            model: "claude-sonnet-4-5",
            content: [],
            usage: { input_tokens: 1000, output_tokens: 1 },
          },
        },
        {
          type: "content_block_start",
          index: 0,
          content_block: tool
            ? { type: "tool_use", id: `toolu_${id}`, name: tool, input: {} }
            : { type: "text", text: "" },
        },
        {
          type: "content_block_delta",
          index: 0,
          delta: tool
            ? { type: "input_json_delta", partial_json: JSON.stringify(input) }
            : { type: "text_delta", text },
        },
        { type: "content_block_stop", index: 0 },
        { type: "message_delta", delta: { stop_reason: tool ? "tool_use" : "end_turn" }, usage: { output_tokens: 50 } },
        { type: "message_stop" },
      ]),
  },
  {
    path: /\/responses$/,
    stream: ({ text, tool, namespace, input }, id) =>
      frames([
        { type: "response.created", response: { id } },
        {
          type: "response.output_item.done",
          item: tool
            ? { type: "function_call", call_id: id, name: tool, namespace, arguments: JSON.stringify(input) }
            : { type: "message", role: "assistant", id, content: [{ type: "output_text", text }] },
        },
        {
          type: "response.completed",
          response: { id, usage: { input_tokens: 1000, output_tokens: 50, total_tokens: 1050 } },
        },
      ]),
  },
  {
    path: /:streamGenerateContent/,
    stream({ text, tool, input }, _, url) {
      const response = {
        candidates: [
          {
            content: { role: "model", parts: [tool ? { functionCall: { name: tool, args: input } } : { text }] },
            finishReason: "STOP",
          },
        ],
        usageMetadata: { promptTokenCount: 1000, candidatesTokenCount: 50, totalTokenCount: 1050 },
      };
      // A subscription goes through another service, which wraps the reply.
      return `data: ${JSON.stringify(url.includes("v1internal") ? { response } : response)}\n\n`;
    },
  },
];

/** A scripted model on loopback. Each request takes the next reply, and the last repeats. A reply may be a function of the request. */
export async function startModelServer(replies) {
  const requests = [];
  async function answer(request, response) {
    const body = JSON.stringify(await json(request).catch(() => null));
    const dialect = DIALECTS.find(({ path }) => request.method === "POST" && path.test(request.url));
    if (!dialect) {
      const account = request.url.includes(":loadCodeAssist") && {
        currentTier: { id: "standard-tier" },
        cloudaicompanionProject: "invented",
      };
      return response
        .writeHead(account ? 200 : 404, { "content-type": "application/json" })
        .end(JSON.stringify(account || {}));
    }
    const scripted = replies[requests.length] ?? replies.at(-1);
    requests.push({ url: request.url, headers: request.headers, body });
    const reply = typeof scripted === "function" ? scripted(body) : scripted;
    if (reply.status)
      return response
        .writeHead(reply.status, { "content-type": "application/json", ...reply.headers })
        .end(JSON.stringify(reply.body));
    return response
      .writeHead(200, { "content-type": "text/event-stream" })
      .end(dialect.stream(reply, `r${requests.length}`, request.url));
  }
  const server = createServer((request, response) => void answer(request, response)).listen(0, "127.0.0.1");
  await once(server, "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    close: () => server.close().closeAllConnections(),
  };
}
