import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";

/** A server on loopback. A test can set `intercept` to answer a request in the forge's place, or to act around it. */
export async function serve(answer) {
  const front = { url: "", intercept: null, stop: null };
  async function handle(incoming, outgoing) {
    const request = {
      method: incoming.method,
      url: new URL(incoming.url, front.url),
      headers: incoming.headers,
      body: await buffer(incoming),
    };
    const {
      status,
      headers = {},
      body,
    } = (await front.intercept?.(request, () => answer(request))) ?? (await answer(request));
    if (Buffer.isBuffer(body)) outgoing.writeHead(status, headers).end(body);
    else outgoing.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
  }
  const server = createServer((incoming, outgoing) => void handle(incoming, outgoing));
  await once(server.listen(0, "127.0.0.1"), "listening");
  front.url = `http://127.0.0.1:${server.address().port}`;
  front.stop = async () => {
    server.closeAllConnections();
    await once(server.close(), "close");
  };
  return front;
}
