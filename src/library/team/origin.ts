// Whose machine a task's paths belong to, and where any other machine gets its project.

import { randomUUID } from "node:crypto";
import { linkSync } from "node:fs";
import { isAbsolute, join, resolve } from "node:path";
import { isListed, looksLikeAddress, type Origin, placeOfAddress, withoutCredentials } from "../../core/address.js";
import { fold } from "../../core/run/fold.js";
import type { RunState } from "../../core/run/run-state.js";
import { isFile, readIfPresent, remove, writeDurably } from "../../system/files.js";
import type { Checkout } from "../../system/git/checkout.js";
import { currentPlaceOf } from "../session/moved-checkout.js";
import type { Session } from "../session/session.js";

/** Two machines may well have the same name and the same paths, as CI runners and containers do. */
export function homeId({ home }: Session): string {
  const file = join(home, "id");
  if (!isFile(file)) {
    const draft = `${file}.${randomUUID()}`;
    writeDurably(draft, randomUUID(), 0o644);
    try {
      linkSync(draft, file);
    } catch (error) {
      if (!isFile(file)) throw error; // Otherwise another process was first.
    } finally {
      remove(draft);
    }
  }
  return readIfPresent(file) ?? "";
}

export function originOf({ bundles }: RunState): Origin | null {
  return bundles[0]?.origin ?? null;
}

/** Whether the paths that a task was given with are this machine's. In a ledger of our own, all are. */
export function isOurs(session: Session, run: RunState): boolean {
  const origin = originOf(run);
  return origin ? origin.home === homeId(session) : !session.isShared;
}

/** The person's own folder that the task is about, if it is on this machine. */
export function checkoutOf(session: Session, run: RunState): string | null {
  const { repository } = run.contract;
  return isOurs(session, run) && !looksLikeAddress(repository) ? currentPlaceOf(session, repository) : null;
}

/** Whether the operator lets this machine clone that project. One with no remote goes by its path. */
export function takesRepository({ config }: Session, url: string | null, path: string): boolean {
  const place = url === null ? resolve("/", path) : placeOfAddress(url);
  return isListed(place ?? "", config.repositories);
}

/** False for a task that this machine should leave to others. */
export async function takesTask(session: Session, taskId: string): Promise<boolean> {
  if (session.config.repositories === undefined) return true;
  const run = fold(await session.store.eventsOf(taskId));
  return (
    checkoutOf(session, run) !== null || takesRepository(session, originOf(run)?.url ?? null, run.contract.repository)
  );
}

/** Null where the checkout has no remote that another machine could be given. */
export async function remoteAddress({ config }: Session, { root, repository }: Checkout): Promise<string | null> {
  if (!repository) return null;
  const { git } = repository;
  const { remote } = config.forge;
  // As `insteadOf` makes it only where what is written is no address, since that setting is this machine's own.
  const written = await git.maybe("config", "--get", `remote.${remote}.url`);
  if (!written) return null;
  const isPath = isAbsolute(written) || !written.includes(":");
  const address = isPath
    ? `file://${resolve(root, written)}`
    : withoutCredentials(looksLikeAddress(written) ? written : await git.text("remote", "get-url", "--", remote));
  return placeOfAddress(address) === null ? null : address;
}
