import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { messageOf, UsageError } from "../core/errors.js";
import type { Options, WorkOptions } from "../index.js";
import { ledgerHead } from "../library/queries/follow.js";
import { everHadTokens } from "../library/team/tokens.js";
import { type Log, SILENT } from "../system/log.js";
import { createApp } from "./app.js";
import { DASHBOARD_PATH } from "./dashboard.js";
import { isLoopback } from "./guards.js";
import { rootsOf } from "./repositories.js";
import { startService } from "./service.js";
import { tokenFor } from "./token.js";

export interface ServeOptions extends Options {
  host?: string;
  /** 0 takes any that is free. */
  port?: number;
  /** The projects that a request may see or name, as folders or addresses. The default is the repository of the current folder. */
  repositories?: readonly string[];
  /** Names that the server answers to, beyond its own address. */
  allowHosts?: readonly string[];
  /** Other sites whose pages may call the API. */
  allowOrigins?: readonly string[];
  /** How it works the queue, or false to leave that to other processes. */
  work?: Pick<WorkOptions, "parallel" | "onResult"> | false;
  /** Hears of requests, and of the shutdown. */
  log?: Log;
}

export interface Serving {
  url: string;
  /** Opens the dashboard. A generated token is in its fragment, which a browser never sends. */
  link: string;
  repositories: readonly string[];
  /** Resolves once the signal has aborted, every run is put aside, and the port is free. */
  closed: Promise<void>;
}

const SWEEP_MS = 10;
const FLUSH_MS = 1000;

/** Serves the API and the dashboard until the signal aborts. */
export async function serve(settings: ServeOptions = {}): Promise<Serving> {
  const {
    host = "127.0.0.1",
    port = 8765,
    allowHosts = [],
    work = {},
    log = SILENT,
    config,
    isolation,
    onEvent,
    onNotice,
    scope,
  } = settings;
  const { env = process.env, signal = new AbortController().signal } = settings;
  const allowOrigins = (settings.allowOrigins ?? []).map(originOf);
  const repositories = await rootsOf(settings.repositories);
  // A bad config or store is told now, and not at the first request.
  const head = await ledgerHead({ config, env });
  const token = tokenFor(env, await everHadTokens({ config, env }));
  // Among the variables, the token is hidden from the ledger like any other secret.
  const options = { config, isolation, onEvent, onNotice, signal, env: { ...env, CBC_API_TOKEN: token?.value } };

  // No task is taken up before the port is ours.
  const server = await listening(host, port);
  const service = startService({ ...options, scope }, repositories, work || null, head, log);
  const app = createApp(service, { token, host, allowHosts, allowOrigins });
  const answer = getRequestListener(app.fetch, { overrideGlobalObjects: false });
  server.on("request", (request, response) => void answer(request, response));
  if (!isLoopback(host))
    onNotice?.(`Other machines can reach ${host}, and the token travels in the clear. Put TLS in front of it.`);

  async function close(): Promise<void> {
    if (!signal.aborted) await once(signal, "abort");
    log.info("shutting down");
    const isClosed = once(server.close(), "close");
    await service.settled();
    // The last answers are still on their way. A client that takes none is not waited for.
    const sweep = setInterval(() => server.closeIdleConnections(), SWEEP_MS);
    const cut = setTimeout(() => server.closeAllConnections(), FLUSH_MS);
    await isClosed;
    clearInterval(sweep);
    clearTimeout(cut);
    log.info("stopped");
  }

  const name = ["0.0.0.0", "::"].includes(host) ? "localhost" : host.includes(":") ? `[${host}]` : host;
  const url = `http://${name}:${(server.address() as AddressInfo).port}`;
  const link = `${url}${DASHBOARD_PATH}/${token?.isGenerated ? `#token=${token.value}` : ""}`;
  log.info("listening", { url });
  return { url, link, repositories, closed: close() };
}

async function listening(host: string, port: number): Promise<Server> {
  // Node takes an empty host for every interface.
  if (host.trim() === "") throw new UsageError("the host is empty", "Give an address, or leave --host out.");
  const server = createServer().listen(port, host);
  try {
    await once(server, "listening");
    return server;
  } catch (error) {
    throw new UsageError(
      `cannot listen on ${host}, port ${port}: ${messageOf(error)}`,
      "Choose another with --port or --host. `--port 0` takes any that is free.",
    );
  }
}

function originOf(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : null;
  if (url && /^https?:$/.test(url.protocol) && url.href === `${url.origin}/`) return url.origin;
  throw new UsageError(`"${text}" is not an origin`, "Give a scheme and a host, as in https://tools.example.com.");
}
