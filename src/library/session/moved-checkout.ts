// A task names its checkout by its path, and a person may rename or move that folder.
import { join } from "node:path";
import { commitsNamedBy } from "../../core/ledger/commit-references.js";
import type { RunState } from "../../core/run/run-state.js";
import { isFolder, readIfPresent, writeAtomically } from "../../system/files.js";
import { type Checkout, findCommit, openCheckout } from "../../system/git/checkout.js";
import { keepCommits } from "../../system/git/keep.js";
import { alternates, gitDirFor, type ObjectStore, openedOn } from "../../system/git/object-store.js";
import type { Session } from "./session.js";

export function objectStoresOf({ home }: Pick<Session, "home">): string {
  return join(home, "repositories");
}

const noteOf = (session: Pick<Session, "home">, root: string): string =>
  join(gitDirFor(root, objectStoresOf(session)), "moved-to");

/** Where the checkout that was at this path is now, as far as is known. */
export function currentPlaceOf(session: Pick<Session, "home">, root: string): string {
  const moved = isFolder(root) ? null : readIfPresent(noteOf(session, root));
  return moved !== null && isFolder(moved) ? moved : root;
}

/** Takes the checkout at `path` for the run's own, which is gone, if it has the commit that the run began on. */
export async function adoptCheckout(session: Session, run: RunState, path: string): Promise<boolean> {
  const { repository: oldRoot, base, base_has_uncommitted_work } = run.contract;
  const checkout = await openCheckout(path);
  const old = objectStoreOfRun(session, run, checkout);
  const { repository } = checkout;
  if (!repository || !isFolder(old.gitDir)) return false;
  const below = base_has_uncommitted_work ? await old.git.maybe("rev-parse", "--verify", "--quiet", `${base}^`) : base;
  const [first] = (await old.git.maybe("rev-list", "--max-parents=0", below ?? base, "--"))?.split("\n") ?? [];
  // By the first commit too, since the one that it began on may have been amended since.
  const has = async (commit?: string | null): Promise<boolean> =>
    Boolean(commit && (await findCommit(repository, commit)));
  if (!(await has(below)) && !(await has(first))) return false;
  writeAtomically(noteOf(session, oldRoot), checkout.root);
  session.options.onNotice?.(`${oldRoot} is gone, so its tasks go on in ${checkout.root}.`);
  return true;
}

function objectStoreOfRun(session: Session, { contract }: RunState, checkout: Checkout): ObjectStore {
  return openedOn(checkout, { key: "", gitDir: gitDirFor(contract.repository, objectStoresOf(session)) });
}

/** For a checkout other than the one that the task was given in: brings in the commits that the task has made. */
export async function bringCommits(session: Session, run: RunState, objectStore: ObjectStore): Promise<void> {
  const old = objectStoreOfRun(session, run, objectStore.checkout);
  if (old.gitDir === objectStore.gitDir || !isFolder(old.gitDir)) return;
  const commits = (await session.store.eventsOf(run.taskId)).flatMap(commitsNamedBy).map(({ id }) => id);
  const original = isFolder(run.contract.repository) ? await openCheckout(run.contract.repository) : null;
  const folders = [objectStore.checkout, original].flatMap((checkout) => checkout?.repository?.objectFolders ?? []);
  const env = { GIT_ALTERNATE_OBJECT_DIRECTORIES: alternates([join(old.gitDir, "objects"), ...folders]) };
  await keepCommits({ ...objectStore, git: objectStore.git.with({ env }) }, commits);
}
