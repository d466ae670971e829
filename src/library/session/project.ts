import { join } from "node:path";
import { createChallengeRunner } from "../../checks/challenge/runner.js";
import { createJudge } from "../../checks/judge.js";
import type { Origin } from "../../core/address.js";
import type { Contract } from "../../core/contract.js";
import { UsageError } from "../../core/errors.js";
import type { Agent } from "../../core/ports/agent.js";
import { listed } from "../../core/text.js";
import { finishInterruptedApply } from "../../delivery/apply/transaction.js";
import { deliveryTo } from "../../delivery/branch.js";
import type { Ports } from "../../engine/ports.js";
import { fileEvidenceCache, fileRunCache } from "../../store/run-cache.js";
import { contains } from "../../system/files.js";
import { type Checkout, openCheckout } from "../../system/git/checkout.js";
import { takeCrashCopies } from "../../system/git/crash-copy.js";
import { keepCommits } from "../../system/git/keep.js";
import { type ObjectStore, openObjectStore } from "../../system/git/object-store.js";
import { findSandbox, type Sandbox } from "../../system/process/sandbox/sandbox.js";
import { contreeWorkspaces } from "../../workspaces/contree/pool.js";
import { localWorkspaces } from "../../workspaces/pool.js";
import { type GitRepository, gitRepository } from "../../workspaces/repository.js";
import { contreeAccount } from "../contract/contree.js";
import { publisherFor } from "../forge/forge.js";
import { raterFor } from "../scan/map.js";
import { withBundles } from "../team/bundling.js";
import { secretsInCheckout } from "./local-secrets.js";
import { objectStoresOf } from "./moved-checkout.js";
import type { Session } from "./session.js";

/** A user's project, opened for work. */
export interface OpenProject {
  checkout: Checkout;
  objectStore: ObjectStore;
  repository: GitRepository;
  sandbox: Sandbox | null;
  /** Set where the task is known to other machines. */
  origin?: Origin;
  /** Set where the checkout is our own clone, or a job's. It stands for the project of that `name`. */
  clone?: { name: string; remote: string; hasFiles: boolean; fetch(): Promise<void> };
}

export async function openProject(session: Session, path: string): Promise<OpenProject> {
  const [sandbox, checkout] = await Promise.all([chooseSandbox(session), openCheckout(path)]);
  if (contains(checkout.root, session.home)) {
    throw new UsageError(
      `the store ${session.home} lies inside the project ${checkout.root}`,
      "Set CBC_HOME to a folder outside it, and move the store there.",
    );
  }
  session.addSecrets(await secretsInCheckout(checkout));
  const objectStore = await openObjectStore(checkout, objectStoresOf(session));
  await finishInterruptedApply(objectStore);
  for (const { folder, paths } of takeCrashCopies(objectStore))
    session.options.onNotice?.(
      `cbc was killed while an agent worked without isolation, and ${listed(paths)} changed or went since. ` +
        `What was there before is in ${folder}.`,
    );
  return { checkout, objectStore, repository: gitRepository(objectStore), sandbox };
}

async function chooseSandbox({ options, config, variables, home }: Session): Promise<Sandbox | null> {
  const mode = options.isolation ?? config.isolation;
  if (mode === "off") return null;
  const found = await findSandbox(variables.PATH, home);
  if ("program" in found) return found;
  if (mode === "auto") return null;
  throw new UsageError(
    `isolation is required, but ${found.unavailable}`,
    "On Linux, install bubblewrap and allow it user namespaces. Or pass --isolation auto.",
  );
}

/** Holds a project's workspaces and caches. All of it can be made again. */
export function workFolderOf({ home }: Session, { objectStore }: OpenProject): string {
  return join(home, "work", objectStore.key);
}

/** Connects the engine's ports to this machine. */
export function portsFor(
  session: Session,
  project: OpenProject,
  contract: Contract,
  agent: Agent,
  {
    inPlace = false,
    isOwnChange = false,
    passCache,
  }: { inPlace?: boolean; isOwnChange?: boolean; passCache?: "reused" | "fresh" } = {},
): Ports {
  const { home, store, config, variables, redact, knownSecretsIn } = withBundles(session, project);
  const { objectStore, repository, sandbox } = project;
  const folder = workFolderOf(session, project);
  const pool = {
    objectStore,
    repository,
    contract,
    sandbox,
    folder,
    storeHome: home,
    variables,
    passEnv: config.pass_env,
    expose: config.expose,
    inPlace,
    // A challenger's tests are an agent's code too.
    isOwnChange: isOwnChange && !contract.challenger,
    signal: session.options.signal,
    onSecrets: session.addSecrets,
  };
  const image = contract.environment.contree_image;
  const workspaces =
    image === undefined ? localWorkspaces(pool) : contreeWorkspaces(pool, contreeAccount(session), image);
  const cache = fileRunCache(join(folder, "baselines"), redact, knownSecretsIn);
  const judge = createJudge(
    { repository, workspaces, cache, knownSecretsIn, readBlob: (id) => store.getBlob(id) },
    passCache && fileEvidenceCache(join(folder, "passes"), redact, passCache === "fresh"),
  );
  const rate = raterFor({ home, project: { objectStore, repository }, contract });
  const publisher = contract.forge && publisherFor(session, project, contract.forge);
  const delivery = deliveryTo(objectStore, project.clone !== undefined);
  // A change that waits must outlast the user's `git gc`. Nothing waits for one that is only judged.
  const keep: GitRepository["keep"] = async (...args) => {
    const commit = await repository.keep(...args);
    if (!contract.advisory && !project.clone) await keepCommits(objectStore, [commit]);
    return commit;
  };
  return {
    store,
    repository: { ...repository, keep },
    workspaces,
    agent,
    judge,
    challenges: createChallengeRunner({ repository, workspaces, cache }),
    rate,
    delivery,
    publisher,
    redact,
    knownSecretsIn,
  };
}
