// The driver frees a closed connection's files and memory only when it is collected. A process that opens the store
// thousands of times therefore offers one connection to all. That is safe, as no transaction spans an await.
import { statSync } from "node:fs";
import type { Database } from "./database.js";

interface Share {
  database: Database;
  inode: number | undefined;
  users: number;
}

const shares = new Map<string, Share>();

const inodeOf = (file: string): number | undefined => statSync(file, { throwIfNoEntry: false })?.ino;

/** The connection that is on offer, unless its file has been replaced since. Close it as any other. */
export function borrow(file: string): Database | undefined {
  const share = shares.get(file);
  return share && share.inode === inodeOf(file) ? useOf(file, share) : undefined;
}

/** It stays on offer until it, and every borrowing of it, is closed. */
export function offer(file: string, database: Database): Database {
  const share = { database, inode: inodeOf(file), users: 0 };
  shares.set(file, share);
  return useOf(file, share);
}

function useOf(file: string, share: Share): Database {
  let isClosed = false;
  share.users++;
  return {
    ...share.database,
    close() {
      if (isClosed) return;
      isClosed = true;
      if (--share.users > 0) return;
      if (shares.get(file) === share) shares.delete(file);
      share.database.close();
    },
  };
}
