import { join } from "node:path";
import { isStorageFault } from "../../core/errors.js";
import type { LedgerPosition } from "../../core/ledger/checkpoint.js";
import type { LedgerEvent } from "../../core/ledger/events.js";
import type { Signer } from "../../core/ports/signer.js";
import { namesInFolder } from "../../system/files.js";
import { SigningFolder } from "../signing-folder.js";
import type { Database } from "./database.js";
import { headOf } from "./events.js";
import { rebuildProjections } from "./projections.js";

export interface SqliteSigner {
  signer: Signer;
  /** Runs a transaction that adds events, and signs them. */
  signing: (insert: () => LedgerEvent[]) => LedgerEvent[];
}

const placeOf = ({ seq, hash }: LedgerPosition): LedgerPosition => ({ seq, hash });

export function sqliteSigner(database: Database, home: string): SqliteSigner {
  const folder = new SigningFolder(home);
  const last = (): LedgerPosition => placeOf(headOf(database));
  const hadKey = (): boolean => database.all("SELECT 1 FROM signing").length > 0;
  // Only a new store has no key. Files of runs beside an empty ledger mean that the ledger was emptied.
  const expectsHead = (): boolean =>
    hadKey() || folder.exists() || last().seq > 0 || namesInFolder(join(home, "runs")).length > 0;

  function ensureKey(): void {
    if (hadKey()) return;
    if (!expectsHead()) folder.create(last());
    database.run("INSERT INTO signing VALUES (?)", new Date().toISOString());
  }

  return {
    // The events are signed before the commit, and the head that still allows for their absence is replaced after it.
    // Wherever a process is killed, the ledger ends at a place that the head names.
    signing(insert) {
      const events = database.transaction(() => {
        ensureKey();
        const before = last();
        const added = insert();
        folder.advance(before, added.map(placeOf));
        return added;
      });
      try {
        database.transaction(() => folder.advance(last(), []));
      } catch (error) {
        if (!isStorageFault(error)) throw error; // The events are recorded, and the next append confirms them.
      }
      return events;
    },

    signer: {
      standing: async () =>
        database.transaction(() => ({
          last: last(),
          head: folder.head(),
          key: folder.key(),
          expectsHead: expectsHead(),
        })),

      checkpoints: async (seq, count) => folder.checkpoints(seq, count),

      key: async () =>
        database.transaction(() => {
          ensureKey();
          return folder.key();
        }),

      rekey: async () =>
        database.transaction(() => {
          rebuildProjections(database);
          folder.retire();
          folder.create(last());
          ensureKey();
        }),
    },
  };
}
