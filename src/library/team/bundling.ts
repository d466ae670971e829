// Puts a task's commits in the store, so that whoever reads of one there can also have it.
import type { Origin } from "../../core/address.js";
import { UsageError } from "../../core/errors.js";
import { type CommitReference, commitsNamedBy } from "../../core/ledger/commit-references.js";
import type { Entry, FactOf } from "../../core/ledger/events.js";
import { fold } from "../../core/run/fold.js";
import type { RunState } from "../../core/run/run-state.js";
import { holdsRealCredential } from "../../core/secrets/known.js";
import { bundleOf, fileWithSecret, presentAmong } from "../../delivery/bundle.js";
import { findCommit } from "../../system/git/checkout.js";
import { targetBranchOf } from "../forge/forge.js";
import type { OpenProject } from "../session/project.js";
import type { Session } from "../session/session.js";
import { homeId, originOf, remoteAddress } from "./origin.js";

const MAX_BUNDLE_MB = 100;

/** The same session, whose store takes each new commit in the very write that names it. A local task needs none of that. */
export function withBundles(session: Session, project: OpenProject): Session {
  if (!session.isShared && !project.origin) return session;
  const { store } = session;

  async function withBundle(facts: readonly Entry[], taskId?: string): Promise<readonly Entry[]> {
    const trees = facts.flatMap((fact) => (fact.type === "agent_finished" && fact.tree ? [fact.tree] : []));
    const named = facts.flatMap(commitsNamedBy);
    if (named.length + trees.length === 0 || facts.at(-1)?.type === "commits_bundled") return facts;
    const run = taskId === undefined ? null : fold(await store.eventsOf(taskId));
    if (run && !needsBundle(run)) return facts;
    const candidates = run ? await candidatesOf(project, run, trees) : [];
    const bundled = await bundleFact(session, project, run, [...named, ...candidates]);
    return bundled ? [...facts, { ...bundled, run_id: facts.at(-1)?.run_id }] : facts;
  }

  return {
    ...session,
    store: {
      ...store,
      begin: async (name, runId, facts, lease) => store.begin(name, runId, await withBundle(facts), lease),
      append: async (key, facts, token) => store.append(key, await withBundle(facts, key.task_id), token),
    },
  };
}

/** Nobody needs the files of a run that only judges, unless a remediation may follow. */
export function needsBundle({ contract }: RunState): boolean {
  return (!contract.advisory || contract.remediate) && !contract.experiment;
}

export function bundledIn(run: RunState | null): string[] {
  return run?.bundles.flatMap(({ commits }) => commits) ?? [];
}

/** An agent's turn is on the record before its candidate is. This is the commit that will be made of its files. */
function candidatesOf(
  { repository }: OpenProject,
  run: RunState,
  trees: readonly string[],
): Promise<CommitReference[]> {
  return Promise.all(
    trees.map(async (tree) => ({
      id: await repository.keep(tree, run.contract.base, `${run.runId}/${tree}`),
      kind: "made" as const,
    })),
  );
}

/** Null where there is nothing new that may leave this machine. */
export async function bundleFact(
  session: Session,
  project: OpenProject,
  run: RunState | null,
  named: readonly CommitReference[],
): Promise<FactOf<"commits_bundled"> | null> {
  const earlier = bundledIn(run);
  const commits: string[] = [];
  for (const commit of named) {
    if (![...earlier, ...commits].includes(commit.id) && (await mayBeShared(session, project, commit)))
      commits.push(commit.id);
  }
  if (commits.length === 0) return null;

  const origin: Origin = (run && originOf(run)) ??
    project.origin ?? { url: await remoteAddress(session, project.checkout), home: homeId(session) };
  // Later bundles build on the task's own commits alone, which every machine that has the task has too.
  const known =
    earlier.length > 0 ? await presentAmong(project.objectStore, earlier) : await publishedIn(session, project, origin);
  const bytes = await bundleOf(project.objectStore, commits, known);
  if (bytes && bytes.length > MAX_BUNDLE_MB * 1e6)
    throw new UsageError(
      `the store would have to hold ${Math.ceil(bytes.length / 1e6)} MB of commits, and takes ${MAX_BUNDLE_MB} at a time`,
      `Push the project to a remote called ${session.config.forge.remote}, and have git ignore large files.`,
    );
  const bundle = bytes && (await session.store.putBlob(bytes.toString("base64"), { verbatim: true }));
  return { type: "commits_bundled", origin, commits, bundle };
}

/** Only the default branch counts, since any other may be deleted before the task is over. */
async function publishedIn({ config }: Session, { checkout }: OpenProject, { url }: Origin): Promise<string[]> {
  const { repository } = checkout;
  if (url === null || !repository) return [];
  const branch = await targetBranchOf(repository, config.forge);
  const tip = await findCommit(repository, `refs/remotes/${config.forge.remote}/${branch}`);
  return tip ? [tip] : [];
}

/** Nothing can be hidden in a bundle. So what no person chose to commit is read for secrets first. */
async function mayBeShared(
  session: Session,
  { objectStore }: OpenProject,
  { id, kind }: CommitReference,
): Promise<boolean> {
  if (kind === "made") {
    // A made-up key in a new test has a secret's shape too, so only this machine's real ones count.
    const file = await fileWithSecret(objectStore, id, (text) => session.knownSecretsIn(text).length > 0);
    if (file) session.options.onNotice?.(`The change has a secret in ${file}, so it stays on this machine.`);
    return file === null;
  }
  const isUnread = kind === "uncommitted" || objectStore.checkout.repository === null;
  const file =
    isUnread && (await fileWithSecret(objectStore, id, (text) => holdsRealCredential(text, session.knownSecretsIn)));
  if (!file) return true;
  throw new UsageError(
    `${file} is not committed and seems to hold a secret, which the shared store would keep as it is`,
    "Have git ignore that file, commit it if it is no secret, or start from --base HEAD.",
  );
}
