import type { Envelope } from "./events.js";

export type Digest = (text: string) => string;

/** JSON with sorted keys and no white space, so that equal values hash alike on any machine. */
export function canonicalJson(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonicalJson).join(",")}]`;
  if (value === null || typeof value !== "object") return JSON.stringify(value ?? null);
  const members = Object.entries(value)
    .filter(([, member]) => member !== undefined)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([key, member]) => `${JSON.stringify(key)}:${canonicalJson(member)}`);
  return `{${members.join(",")}}`;
}

function hashOf(event: Omit<Envelope, "hash">, digest: Digest): string {
  return digest(canonicalJson({ ...event, hash: undefined }));
}

export interface ChainBreak {
  seq: number;
  problem: string;
}

/**
 * The first place where events are not as they were written, or null. They must follow the event whose hash is
 * `after`, or else start at the beginning: of the whole ledger, or of one task.
 */
export function firstBreak(
  events: Iterable<Envelope>,
  scope: "ledger" | "task",
  digest: Digest,
  after: string | null = null,
): ChainBreak | null {
  let previous = after;
  for (const event of events) {
    const { seq } = event;
    if (hashOf(event, digest) !== event.hash) return { seq, problem: "its content does not match its hash" };
    const link = scope === "ledger" ? event.prev_hash : event.prev_task_hash;
    if (link !== previous) return { seq, problem: "it does not follow the event before it" };
    previous = event.hash;
  }
  return null;
}
