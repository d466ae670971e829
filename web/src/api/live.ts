// The page's one event stream. It keeps the latest events, and has what is on screen fetched again.
import { createParser } from "eventsource-parser";
import type { LedgerEvent } from "../../../src/core/ledger/events.js";
import type { Status } from "../../../src/server/shapes.js";
import { cell } from "./cell.js";
import { get, parsed, request } from "./client.js";
import { LIVE, queryClient } from "./queries.js";
import { token } from "./token.js";

export const connection = cell<"connecting" | "live" | "reconnecting">("connecting");
/** Newest first. */
export const latestEvents = cell<readonly LedgerEvent[]>([]);

const KEPT_EVENTS = 40;
const REFRESH_PAUSE_MS = 250;
const RETRY_MS = 1000;
/** Two of the server's heartbeats, and a little. */
const SILENCE_MS = 35_000;

// Nothing that one token has read is shown to the next.
token.subscribe(() => {
  queryClient.clear();
  latestEvents.set([]);
  connection.set("connecting");
});

const pause = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

let isStale = false;
let isRefreshing = false;

/** However many events come, one round of requests is under way at a time, and one follows the last event. */
async function refresh(): Promise<void> {
  isStale = true;
  if (isRefreshing) return;
  isRefreshing = true;
  while (isStale) {
    // A request that is already out may have been answered before the event.
    isStale = queryClient.isFetching({ queryKey: [LIVE] }) > 0;
    await queryClient.invalidateQueries({ queryKey: [LIVE] }, { cancelRefetch: false });
    await pause(REFRESH_PAUSE_MS);
  }
  isRefreshing = false;
}

async function listen(signal: AbortSignal): Promise<void> {
  const { head } = await get<Status>("/status");
  const silence = new AbortController();
  const { body } = await request(`/events?after=${Math.max(0, head - KEPT_EVENTS)}`, {
    signal: AbortSignal.any([signal, silence.signal]),
  });
  // Anything may have changed while nobody listened, and not all changes leave an event.
  if (connection.get() !== "connecting") void queryClient.invalidateQueries();
  connection.set("live");
  void refresh();

  let heard: LedgerEvent[] = [];
  const parser = createParser({ onEvent: ({ data }) => (heard = [parsed(data), ...heard.slice(0, KEPT_EVENTS - 1)]) });
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  while (reader) {
    const watchdog = setTimeout(() => silence.abort(), SILENCE_MS);
    const { done, value } = await reader.read().finally(() => clearTimeout(watchdog));
    if (done) return;
    parser.feed(value);
    if (signal.aborted || heard === latestEvents.get() || (heard.length === 0 && head > 0)) continue;
    latestEvents.set(heard);
    void refresh();
  }
}

async function keepListening(signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    await listen(signal).catch(() => {});
    if (!signal.aborted) connection.set("reconnecting");
    await pause(RETRY_MS);
  }
}

/** A browser has six connections to a server for all of its tabs, so a hidden tab gives its own up. Gives the way to stop. */
export function followLedger(): () => void {
  let current: AbortController | undefined;
  const adjust = (): void => {
    current?.abort();
    current = new AbortController();
    if (!document.hidden) void keepListening(current.signal);
  };
  adjust();
  document.addEventListener("visibilitychange", adjust);
  return () => {
    document.removeEventListener("visibilitychange", adjust);
    current?.abort();
  };
}
