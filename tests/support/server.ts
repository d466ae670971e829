import { request } from "node:http";
import { join } from "node:path";
import { EventSourceParserStream } from "eventsource-parser/stream";
import { serve } from "../../src/server/serve.js";
import { makeProject, writeFiles } from "./project.js";
import { SHAPES, TRIANGLE_FIX, TRIANGLE_TEST } from "./samples.js";

export const TOKEN = "token-for-the-tests";

/** A project whose config names agents. Each copies its files in, after running its `first` command. */
export function staffedProject(agents = { fixer: { files: { ...TRIANGLE_FIX, ...TRIANGLE_TEST } } }, files = SHAPES) {
  const project = makeProject(files);
  const entries = Object.entries(agents).map(([name, { files: edits, first = "true" }]) => {
    writeFiles(join(project.outside, name), edits);
    return [name, { program: "command", command: `${first} && cp -R '${join(project.outside, name)}/.' .` }];
  });
  const config = project.beside("config.yaml", {
    agent: entries[0][0],
    agents: Object.fromEntries(entries),
    reviewer: "none",
    isolation: "off",
  });
  return { ...project, options: { ...project.options, config, env: { ...project.env, CBC_API_TOKEN: TOKEN } } };
}

/** A real server on a free loopback port. */
export async function startServer(project, more = {}) {
  const stopper = new AbortController();
  const serving = await serve({
    ...project.options,
    repositories: [project.root],
    port: 0,
    signal: stopper.signal,
    ...more,
  });
  const call = (path, { headers, ...init } = {}) =>
    fetch(serving.url + path, { ...init, headers: { authorization: `Bearer ${TOKEN}`, ...headers } });
  const answerOf = async (response) => ({ status: response.status, body: await response.json() });
  return {
    ...serving,
    port: Number(new URL(serving.url).port),
    call,
    get: async (path, headers) => answerOf(await call(path, { headers })),
    post: async (path, body) =>
      answerOf(
        await call(path, {
          method: "POST",
          ...(body && { body: JSON.stringify(body), headers: { "content-type": "application/json" } }),
        }),
      ),
    /** The status of a request that names another host, which `fetch` cannot send. */
    statusAs: (host) =>
      new Promise((resolve, reject) =>
        request(`${serving.url}/health`, { headers: { host } }, (response) => resolve(response.resume().statusCode))
          .on("error", reject)
          .end(),
      ),
    stop() {
      stopper.abort();
      return serving.closed;
    },
  };
}

/** The events of a stream, until it ends or the one with `lastSeq` has come. */
export async function eventsIn(response, lastSeq) {
  const events = [];
  const messages = response.body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
  for await (const { id, data } of messages) {
    events.push({ ...JSON.parse(data), id: Number(id) });
    if (Number(id) === lastSeq) break;
  }
  return events;
}
