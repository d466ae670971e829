// What one machine keeps of a team's store outside the database: its own key, and the places that it has seen.
import { appendFileSync, existsSync, mkdirSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { isStorageFault, StoreError } from "../../core/errors.js";
import { checkpointBy, type LedgerPosition } from "../../core/ledger/checkpoint.js";
import type { Signer, SigningKey } from "../../core/ports/signer.js";
import { readIfPresent } from "../../system/files.js";
import { SigningFolder } from "../signing-folder.js";
import { openSqliteStore } from "../sqlite/store.js";
import { folderFor } from "../team-folder.js";

export class LocalSigner {
  private readonly home: string;
  private readonly file: string;

  constructor(home: string, address: string) {
    this.home = home;
    this.file = join(folderFor(home, address), "seen");
  }

  /** A machine has one key, whichever store it writes to. */
  async key(): Promise<SigningKey | null> {
    return new SigningFolder(this.home).key() ?? this.withOwnLedger((signer) => signer.key());
  }

  async signer(): Promise<(place: LedgerPosition) => string> {
    const key = await this.key();
    if (key) return (place) => checkpointBy(key, place);
    throw new StoreError(
      `the signing key in ${this.home} is gone`,
      "Restore its `signing` folder from a backup, or run `cbc ledger rekey`.",
    );
  }

  /** Every place is kept, and not only the latest: a later one may lie on a chain that was forged meanwhile. */
  remember({ seq, hash }: LedgerPosition): void {
    try {
      mkdirSync(dirname(this.file), { recursive: true, mode: 0o700 });
      // The line feed comes first, so a line that a full disk cut short spoils no other.
      appendFileSync(this.file, `\n${seq} ${hash}`, { mode: 0o600 });
    } catch (error) {
      if (!isStorageFault(error)) throw error; // The event is recorded, and the next place covers it.
    }
  }

  seen(): LedgerPosition[] {
    const lines = (readIfPresent(this.file) ?? "").matchAll(/^(\d+) ([0-9a-f]{64})$/gm);
    return Array.from(lines, ([, seq, hash = null]) => ({ seq: Number(seq), hash }));
  }

  async rekey(): Promise<void> {
    if (existsSync(this.file))
      renameSync(this.file, `${this.file}-until-${new Date().toISOString().replaceAll(":", "")}`);
    await this.withOwnLedger((signer) => signer.rekey());
  }

  /** The key belongs to the machine's own ledger, whose lock lets only one process make it. */
  private async withOwnLedger<T>(work: (signer: Signer) => Promise<T>): Promise<T> {
    const store = openSqliteStore(this.home, (text) => text);
    try {
      return await work(store.signer);
    } finally {
      await store.close();
    }
  }
}
