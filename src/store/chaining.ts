// How facts become events, and how a stored event is read back. Every store does both alike.
import { canonicalJson } from "../core/ledger/chain.js";
import type { LedgerPosition } from "../core/ledger/checkpoint.js";
import { type Entry, Fact, type LedgerEvent } from "../core/ledger/events.js";
import type { Draft } from "../core/ports/store.js";
import { type Redactor, redactFreeText } from "../core/secrets/redact.js";
import { sha256 } from "../system/files.js";

export interface HashedEvent {
  seq: number;
  hash: string;
  /** The canonical JSON that was hashed. */
  body: string;
}

/** Where the ledger ends, and the hash of one task's last event. */
export interface ChainEnd {
  last: LedgerPosition;
  taskHash: string | null;
}

export function draftsOf(runId: string, facts: readonly Entry[], redact: Redactor): Draft[] {
  return facts.map(({ run_id = runId, ...fact }) => ({ ...Fact.parse(redactFreeText(fact, redact)), run_id }));
}

export function chainEvents(task_id: string, drafts: readonly Draft[], { last, taskHash }: ChainEnd): HashedEvent[] {
  const hashed: HashedEvent[] = [];
  for (const draft of drafts) {
    const before = hashed.at(-1);
    const seq = (before ?? last).seq + 1;
    const links = { prev_hash: (before ?? last).hash, prev_task_hash: before?.hash ?? taskHash };
    const body = canonicalJson({ at: new Date().toISOString(), ...draft, ...links, seq, task_id });
    hashed.push({ seq, hash: sha256(body), body });
  }
  return hashed;
}

/** A row that was tampered with still comes out, so that checking the chain can name it. */
export function toEvent({ seq, hash, body }: HashedEvent): LedgerEvent {
  try {
    return { ...(JSON.parse(body) as LedgerEvent), seq, hash };
  } catch {
    return { seq, hash } as LedgerEvent;
  }
}

/** `name`, or else that with the lowest number after it that is free. */
export function freeTaskId(name: string, isTaken: (id: string) => boolean): string {
  let id = name;
  for (let number = 2; isTaken(id); number++) id = `${name}-${number}`;
  return id;
}
