import { z } from "zod";
import { canonicalJson, type Digest, firstBreak } from "../core/ledger/chain.js";
import { Envelope, type LedgerEvent, parseEvent } from "../core/ledger/events.js";
import { apply } from "../core/run/fold.js";
import { runLedgerOf } from "./run-ledger.js";

/** Enough of a `run_ledger.json` to know it for one. */
export const LedgerFile = z.looseObject({
  contract: z.object({ kind: z.literal("cbc.run_ledger"), version: z.literal(1) }),
  attempts: z.array(z.looseObject({ prompt: z.string() })),
  candidates: z.array(z.looseObject({ prompt: z.string() })).optional(),
  other_prompts: z.record(z.string(), z.string()).optional(),
  events: z.array(z.unknown()),
});
export type LedgerFile = z.infer<typeof LedgerFile>;

/** The events of a ledger file, if all of it is as it was written; else what is wrong. */
export function audit(file: LedgerFile, digest: Digest): { events: LedgerEvent[] } | { problem: string } {
  const written = z.array(Envelope.loose()).safeParse(file.events);
  if (!written.success) return { problem: "an event has lost its place in the chain" };
  const broken = firstBreak(written.data, "task", digest);
  if (broken) return { problem: `event ${broken.seq} was changed: ${broken.problem}` };

  const events = parsed(file.events);
  if (!events) return { problem: "it holds an event that this version of cbc does not know" };
  const run = events.reduce(apply, null);
  if (!run || run.state === "running") return { problem: "its events stop before the run does" };

  const turns = [...file.attempts, ...(file.candidates ?? [])];
  const texts = [...turns.map(({ prompt }) => prompt), ...Object.values(file.other_prompts ?? {})];
  const prompts = new Map(texts.map((text) => [digest(text), text]));
  const edited = events.find((event) => event.run_id === run.runId && "prompt" in event && !prompts.has(event.prompt));
  if (edited && "prompt" in edited)
    return {
      problem: `the prompt of ${"attempt" in edited ? `attempt ${edited.attempt}` : "the challenger"} is not the one that was sent`,
    };

  const derived = Object.entries(runLedgerOf(events, prompts)).filter(([key]) => key !== "events");
  const [key] = derived.find(([name, value]) => canonicalJson(value) !== canonicalJson(file[name])) ?? [];
  return key === undefined ? { events } : { problem: `its "${key}" does not follow from its events` };
}

function parsed(events: readonly unknown[]): LedgerEvent[] | null {
  try {
    return events.map(parseEvent);
  } catch {
    return null;
  }
}
