// What a machine needs before it can join a fleet. Temporal's SDK is 275 MB, so cbc does not bring it along.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { UsageError } from "../../core/errors.js";
import { isFile, realPath } from "../../system/files.js";
import { PACKAGE_ROOT } from "../../system/installation.js";
import { quote } from "../../system/process/shell.js";
import type { Session } from "../session/session.js";

const PACKAGE = "@temporalio/worker";
const RELEASE = "1.28";

export interface InstalledSdk {
  /** The `package.json` of its worker package, from which the others are found. */
  manifest: string;
  version: string;
}

export function sdkFolderOf({ home }: Pick<Session, "home">): string {
  return join(home, "temporal");
}

/** In cbc's home, where the remedy puts it, or else wherever Node would find a peer of cbc. */
export function findSdk(session: Pick<Session, "home">): InstalledSdk {
  const folder = sdkFolderOf(session);
  const peers = createRequire(join(PACKAGE_ROOT, "package.json")).resolve.paths(PACKAGE) ?? [];
  const found = [join(folder, "node_modules"), ...peers]
    .map((path) => join(path, PACKAGE, "package.json"))
    .find(isFile);
  const remedy = `Add it: npm install --prefix ${quote(folder)} ${PACKAGE}@${RELEASE}`;
  if (!found) throw new UsageError("a worker needs Temporal's SDK, which is not installed", remedy);
  const { version } = JSON.parse(readFileSync(found, "utf8")) as { version: string };
  if (!version.startsWith(`${RELEASE}.`))
    throw new UsageError(`a worker needs Temporal's SDK ${RELEASE}, and ${found} is of ${version}`, remedy);
  return { manifest: realPath(found), version };
}

/** Workers with ledgers of their own would be handed each other's task ids. */
export function requireSharedStore({ isShared }: Pick<Session, "isShared">): void {
  if (!isShared)
    throw new UsageError(
      "`temporal` is set, but the ledger is a SQLite file that no other machine can reach",
      "Set `store` to a Postgres URL, or leave `temporal` out: workers on one machine share a ledger without it.",
    );
}
