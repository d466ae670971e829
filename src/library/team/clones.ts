// The project of a task that was given on another machine, or by its address.

import { basename, join, relative } from "node:path";
import { type Origin, placeOfAddress, withoutCredentials } from "../../core/address.js";
import type { Contract } from "../../core/contract.js";
import { UsageError } from "../../core/errors.js";
import { isLockfile } from "../../core/file-kind.js";
import { repositoryAt } from "../../core/forge/destination.js";
import { ancestry, folderOf, nameOf } from "../../core/paths.js";
import type { RunState } from "../../core/run/run-state.js";
import { presentAmong, unbundle } from "../../delivery/bundle.js";
import { ensureClone, fetchClone, type Upstream } from "../../delivery/clone.js";
import { loginEnvironment } from "../../delivery/forge/remote.js";
import { contains, isFolder, sha256 } from "../../system/files.js";
import { withLock } from "../../system/locks.js";
import { accessTo } from "../forge/login.js";
import { adoptCheckout, bringCommits, currentPlaceOf } from "../session/moved-checkout.js";
import { type OpenProject, openProject } from "../session/project.js";
import type { Session } from "../session/session.js";
import { checkoutOf, homeId, originOf, takesRepository } from "./origin.js";

const SHA1_CHARS = 40;

/** Where a run can go on, with every commit that its task has made on any machine. */
export async function projectOfRun(session: Session, run: RunState, ownPath?: string): Promise<OpenProject> {
  const { repository, base } = run.contract;
  const [origin, own] = [originOf(run), checkoutOf(session, run)];
  if (origin === null && own !== null) return openOwnProject(session, run, ownPath);
  if (origin === null)
    throw new UsageError(
      `the store has none of the commits of the task ${run.taskId}`,
      `Go on with it on the machine that has ${repository}, or run \`cbc ledger mirror\` there again.`,
    );
  const project =
    own === null
      ? await openClone(session, origin, repository, base.length > SHA1_CHARS ? "sha256" : "sha1")
      : { ...(await openOwnProject(session, run, ownPath)), origin };
  if (await restoreCommits(session, project, run)) return project;
  await project.clone?.fetch();
  if (await restoreCommits(session, project, run)) return project;
  throw new UsageError(
    `the task ${run.taskId} builds on commits that ${project.clone ? origin.url : own} does not have`,
    "Push or fetch the branch that it started from, or submit it again.",
  );
}

/** The person's own checkout, wherever it is now. `path` is a folder in it, as the task names that. */
export async function openOwnProject(session: Session, run: RunState, path?: string): Promise<OpenProject> {
  const { repository } = run.contract;
  if (!isFolder(currentPlaceOf(session, repository)) && !(await adoptCheckout(session, run, ".")))
    throw new UsageError(
      `${repository}, the folder of the task ${run.taskId}, is gone`,
      `If it has moved, run this command in its new place, or use \`cbc apply ${run.runId} --repository DIR\`.`,
    );
  const root = currentPlaceOf(session, repository);
  const below = path !== undefined && contains(repository, path) ? relative(repository, path) : "";
  const project = await openProject(session, isFolder(join(root, below)) ? join(root, below) : root);
  await bringCommits(session, run, project.objectStore);
  return project;
}

/** For a task that is given by its repository's address. */
export async function projectFrom(session: Session, address: string): Promise<OpenProject> {
  const url = withoutCredentials(address);
  return openClone(session, { url, home: homeId(session) }, url, "sha1");
}

/** False if the project lacks history that the bundles build on. */
export async function restoreCommits(
  { store }: Session,
  { objectStore }: OpenProject,
  run: RunState,
): Promise<boolean> {
  const present = await presentAmong(
    objectStore,
    run.bundles.flatMap(({ commits }) => commits),
  );
  for (const { commits, bundle } of run.bundles) {
    if (commits.every((commit) => present.includes(commit))) continue;
    if (bundle !== null && !(await unbundle(objectStore, Buffer.from(await store.getBlob(bundle), "base64"))))
      return false;
    if ((await presentAmong(objectStore, commits)).length < commits.length) return false;
  }
  return true;
}

/** A commit that held a secret stayed where it was made. */
export async function requireCommit({ objectStore }: OpenProject, { runId }: RunState, commit: string): Promise<void> {
  if ((await presentAmong(objectStore, [commit])).length > 0) return;
  throw new UsageError(
    `the change of run ${runId} is not in the store, perhaps because it holds a secret`,
    `On the machine that made it, \`cbc diff ${runId}\` prints it whole. \`cbc release ${runId}\` starts again.`,
  );
}

async function openClone(session: Session, origin: Origin, name: string, objectFormat: string): Promise<OpenProject> {
  const { url } = origin;
  const place = url === null ? name : placeOfAddress(url);
  if (place === null)
    throw new UsageError(
      `${JSON.stringify(url)} is not an address that cbc clones from`,
      "Use https://HOST/PATH, ssh://HOST/PATH, USER@HOST:PATH or file:///PATH.",
    );
  if (!takesRepository(session, url, name))
    throw new UsageError(
      `this machine does not take ${url ?? name}`,
      `Add ${place} to \`repositories\` in its config, or use another machine.`,
    );
  const upstream = url === null ? null : (): Promise<Upstream> => upstreamAt(session, url);
  const folder = join(session.home, "clones", sha256(JSON.stringify([url ?? [origin.home, name]])).slice(0, 16));
  // Some tools name a project after its folder.
  const root = session.jobCheckout ?? join(folder, "of", basename(place).replace(/^\.|[^\w.-]/g, "_") || "project");
  const inOwnTurn = (work: () => Promise<void>): Promise<void> =>
    withLock(folder, session.options.signal, () => {
      session.options.signal?.throwIfAborted();
      return work();
    });
  await inOwnTurn(async () => ensureClone(root, upstream && (await upstream()), objectFormat));
  const fetch = async (): Promise<void> =>
    upstream ? inOwnTurn(async () => fetchClone(root, await upstream())) : undefined;
  const clone = { name, remote: session.config.forge.remote, hasFiles: session.jobCheckout !== undefined, fetch };
  return { ...(await openProject(session, root)), origin, clone };
}

/** The forge's token goes to the operator's own forge, and nowhere else. */
async function upstreamAt(session: Session, url: string): Promise<Upstream> {
  const { forge } = session.config;
  const hosted = repositoryAt(url, forge.url, forge.kind);
  const token = hosted && (await accessTo(session, { kind: forge.kind, url: forge.url, ...hosted }).token?.());
  return hosted && token
    ? { name: forge.remote, url: `${forge.url}/${hosted.owner}/${hosted.repo}.git`, env: loginEnvironment(token) }
    : { name: forge.remote, url, env: {} };
}

/** Why a clone could not run this contract's checks, or null if it could. */
export async function missingSetupError(
  { repository, clone }: OpenProject,
  contract: Contract,
): Promise<UsageError | null> {
  const { base, folder, environment } = contract;
  if (clone?.hasFiles || environment.setup !== null || environment.contree_image !== undefined) return null;
  for (const path of (await repository.files(base)).filter((file) => ancestry(folder).includes(folderOf(file)))) {
    const needsPackages =
      nameOf(path) === "package.json"
        ? /"(devD|d)ependencies"\s*:\s*\{\s*"/.test((await repository.read(base, path)) ?? "")
        : (isLockfile(path) && nameOf(path) !== "package-lock.json") || /^requirements.*\.txt$/.test(nameOf(path));
    if (needsPackages)
      return new UsageError(
        `a worker's clone has none of the packages that ${path} names, and there is no \`setup\` to install them`,
        'Commit one in cbc.yaml, such as `setup: npm ci`. If the workers need none, use `setup: "true"`.',
      );
  }
  return null;
}
