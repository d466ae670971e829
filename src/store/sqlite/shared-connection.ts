// The driver frees a closed connection's files and memory only when it is collected. A process that opens the store
// thousands of times therefore shares one connection. That is safe, as no transaction spans an await.
import { statSync } from "node:fs";
import type { Database } from "./database.js";

interface SharedConnection {
  database: Database;
  inode: number | undefined;
  users: number;
}

const shares = new Map<string, SharedConnection>();

const inodeOf = (file: string): number | undefined => statSync(file, { throwIfNoEntry: false })?.ino;

/** The shared connection, unless its file has been replaced since. The caller closes it like any other. */
export function sharedConnection(file: string): Database | undefined {
  const share = shares.get(file);
  return share && share.inode === inodeOf(file) ? handleTo(file, share) : undefined;
}

/** The connection stays shared until the returned handle and every later one are closed. */
export function startSharing(file: string, database: Database): Database {
  const share = { database, inode: inodeOf(file), users: 0 };
  shares.set(file, share);
  return handleTo(file, share);
}

function handleTo(file: string, share: SharedConnection): Database {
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
