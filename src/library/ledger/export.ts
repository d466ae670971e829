// A ledger as JSON Lines: the signed head, and then each event with its checkpoint.
import { createReadStream } from "node:fs";
import { z } from "zod";
import { UsageError } from "../../core/errors.js";
import { jsonIn } from "../../core/json.js";
import type { Chain, SignedEvent } from "../../core/ledger/chain-audit.js";
import { Head } from "../../core/ledger/checkpoint.js";
import type { LedgerEvent } from "../../core/ledger/events.js";
import { auditTeamChain } from "../../core/ledger/team-audit.js";
import { cachedPublicKeyFrom, publicKeyFrom } from "../../system/crypto/keys.js";
import { isFile, sha256 } from "../../system/files.js";
import { type Options, withSession } from "../session/session.js";
import { chainInStore } from "./stored-chain.js";

const Opening = z.strictObject({
  type: z.literal("ledger_head"),
  /** 2 is a team's ledger, whose checkpoints each name their key. */
  version: z.literal([1, 2]),
  public_key: z.string().nullable(),
  head: Head.nullable(),
});

/** Hands each line to `write`, and waits for it. A ledger that is broken gives an export that is broken. */
export function exportLedger(write: (line: string) => unknown, options: Options = {}): Promise<void> {
  return withSession(options, async ({ store }) => {
    await store.signer.key();
    const chain = await chainInStore(store);
    const { seen, key, read } = chain;
    // What this machine has seen does not go into the file, so it withholds its head from a chain that differs.
    const checks = { digest: sha256, readKey: cachedPublicKeyFrom, trusted: null, inspect: async () => null };
    const head = seen && (await auditTeamChain(chain, seen, checks)).broken ? null : chain.head;
    const version = seen ? 2 : 1;
    const opening: z.infer<typeof Opening> = { type: "ledger_head", version, public_key: key?.pem ?? null, head };
    await write(`${JSON.stringify(opening)}\n`);
    for await (const { event, checkpoint } of read()) {
      options.signal?.throwIfAborted();
      await write(`${JSON.stringify({ ...event, checkpoint })}\n`);
    }
  });
}

/** Every export is signed, so one that has no head has lost it. */
export async function chainInFile(file: string): Promise<Chain> {
  if (!isFile(file))
    throw new UsageError(`${file} does not exist, or is not a file`, "Give a file that `cbc ledger export` wrote.");
  let opening: z.infer<typeof Opening> | undefined;
  for await (const value of valuesIn(file)) {
    opening = Opening.safeParse(value).data;
    // An export that has lost its first line starts with an event, and is a broken one.
    if (!z.object({ type: z.string() }).safeParse(value).success)
      throw new UsageError(`${file} is not an export of a ledger`, "Give a file that `cbc ledger export` wrote.");
    break;
  }
  return {
    head: opening?.head ?? null,
    key: publicKeyFrom(opening?.public_key ?? ""),
    expectsHead: true,
    seen: opening?.version === 2 ? [] : undefined,
    async *read() {
      let isFirst = true;
      for await (const value of valuesIn(file)) {
        if (!(isFirst && opening)) yield signedEvent(value);
        isFirst = false;
      }
    },
  };
}

/** Whatever the line holds: the audit names one that is no event. */
function signedEvent(value: unknown): SignedEvent {
  const { checkpoint, ...event } = (value ?? {}) as LedgerEvent & { checkpoint?: unknown };
  return { event, checkpoint: typeof checkpoint === "string" ? checkpoint : null };
}

/** Only a line feed ends a line. `readline` may also split at U+2028, which JSON leaves as it is inside a string. */
async function* valuesIn(file: string): AsyncIterable<unknown> {
  let rest = "";
  for await (const chunk of createReadStream(file, "utf8") as AsyncIterable<string>) {
    const lines = chunk.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? "";
    yield* lines.filter((line) => line.trim() !== "").map(jsonIn);
  }
  if (rest.trim() !== "") yield jsonIn(rest);
}
