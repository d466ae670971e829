import type { Caller } from "./callers.js";
import type { Frame, Tail } from "./tail.js";

export interface Subscription {
  after: number;
  /** The stream ends when their token is revoked. */
  reader?: Caller;
  /** Sent before all else. */
  first?: readonly Frame[];
  /** Which of the tail's frames to send, and whether the stream then ends. The default is all, for ever. */
  sift?: (frames: Frame[]) => Promise<{ frames: Frame[]; isOver: boolean }>;
  /** The stream ends after `first`. */
  isOver?: boolean;
}

/** Proxies drop a silent connection, and a client tells a dead one by the silence. */
const HEARTBEAT_MS = 15_000;
const HEARTBEAT = Buffer.from(": alive\n\n");
const OPENING = Buffer.from("retry: 1000\n\n");

const joined = (frames: readonly Frame[]): Buffer => Buffer.concat(frames.map(({ bytes }) => bytes));

function revokes({ event }: Frame, reader: Caller | undefined): boolean {
  if (!reader) return false;
  if (reader.name === null) return reader.isGenerated && event.type === "token_added";
  return event.type === "token_revoked" && event.name === reader.name && event.seq > reader.seq;
}

/** Server-sent events. The tail is read only when the connection has taken what came before. */
export function eventStream(tail: Tail, subscription: Subscription, closing: AbortSignal): Response {
  const { reader, first = [], sift = async (frames) => ({ frames, isOver: false }) } = subscription;
  let { after: cursor, isOver = false } = subscription;
  let waiting: AbortController | undefined;
  let isCancelled = false;

  async function nextChunk(): Promise<Buffer> {
    const patience = (waiting = new AbortController());
    const giveUp = (): void => patience.abort();
    const timer = setTimeout(giveUp, HEARTBEAT_MS);
    closing.addEventListener("abort", giveUp);
    try {
      while (!patience.signal.aborted) {
        const page = await tail.after(cursor, patience.signal);
        cursor = page.at(-1)?.event.seq ?? cursor;
        const sifted = page.some((frame) => revokes(frame, reader)) ? { frames: [], isOver: true } : await sift(page);
        ({ isOver } = sifted);
        if (isOver || sifted.frames.length > 0) return joined(sifted.frames);
      }
      return HEARTBEAT;
    } finally {
      clearTimeout(timer);
      closing.removeEventListener("abort", giveUp);
    }
  }

  const body = new ReadableStream<Buffer>({
    start: (stream) => stream.enqueue(Buffer.concat([OPENING, joined(first)])),
    async pull(stream) {
      if (isOver || closing.aborted) return stream.close();
      const chunk = await nextChunk();
      if (!isCancelled) stream.enqueue(chunk);
    },
    cancel() {
      isCancelled = true;
      waiting?.abort();
    },
  });
  return new Response(body, { headers: { "Content-Type": "text/event-stream", "X-Accel-Buffering": "no" } });
}
