import { chmodSync, existsSync, mkdirSync, mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Check, Contract } from "../core/contract.js";
import { memoised } from "../core/memoised.js";
import {
  type Packages,
  type Purpose,
  SetupError,
  type Withheld,
  type Workspace,
  type Workspaces,
} from "../core/ports/workspace.js";
import { projectAt } from "../runners/detect.js";
import { emptyFolder, readIfPresent, realPath, remove } from "../system/files.js";
import type { ObjectStore } from "../system/git/object-store.js";
import { HELPERS } from "../system/installation.js";
import { lockFreeSlot } from "../system/locks.js";
import type { Sandbox } from "../system/process/sandbox/sandbox.js";
import { seedCargoCache, sharedGoCache } from "./build-caches.js";
import { checkoutDependencies, type Dependency, type SecretListener } from "./dependencies.js";
import { environmentFor, type Machine, passedVariables } from "./environment.js";
import { fingerprintOf } from "./fingerprint.js";
import { IgnoredFiles } from "./ignored-files.js";
import { stageInPlace } from "./in-place.js";
import { checkoutHasDependencies, type Dependencies, type Installer, runSetup } from "./installs.js";
import { addedPackages, isReadForPackages, packageChanges } from "./packages/change.js";
import { installBothSides, type PackageInstalls, withInstalls } from "./packages/install.js";
import { plainWorkspace } from "./plain.js";
import { poetryEnvironments } from "./python-environments.js";
import type { GitRepository } from "./repository.js";
import { type PooledStage, type Stage, stage } from "./stage.js";
import { privateCaches } from "./tool-settings.js";
import { localWorkspace } from "./workspace.js";

export interface PoolOptions extends Pick<Machine, "variables" | "passEnv" | "expose"> {
  objectStore: ObjectStore;
  repository: GitRepository;
  contract: Pick<Contract, "base" | "environment" | "left_out">;
  sandbox: Sandbox | null;
  /** The folder of this checkout's pool. */
  folder: string;
  /** Our store, which no sandbox may see. */
  storeHome: string;
  /** The agent edits the user's own files. */
  inPlace: boolean;
  /** The user asks for a verdict on their own work. No agent of ours wrote it. */
  isOwnChange?: boolean;
  /** Ends `setup`, and an agent's build. */
  signal?: AbortSignal;
  onSecrets?: SecretListener;
}

interface Needs extends Dependencies {
  /** A Go build cache that several workspaces share. Without it, each has its own. */
  goCache?: string | null;
}

type Work<T> = (workspace: Workspace) => Promise<T>;

const AUTHOR_BUILD_TIMEOUT_MS = 15 * 60 * 1000;
const ASK_TIMEOUT_MS = 60 * 1000;
const SLOT_SUFFIXES = { bubblewrap: "", Seatbelt: "-seatbelt", none: "-open" };

/** Workspaces on this machine, kept between uses so that only what differs is written again. */
export function localWorkspaces(options: PoolOptions): Workspaces {
  const { objectStore, contract, folder, sandbox, isOwnChange = false, onSecrets } = options;
  const ignoredFiles = memoised(
    async () =>
      new IgnoredFiles({
        ...(await checkoutDependencies(options)),
        root: objectStore.checkout.root,
        record: join(folder, "needed", "files.json"),
        mayCarryCredentials: isOwnChange && sandbox !== null && !contract.environment.network,
        onSecrets,
      }),
  );
  return new Pool({ ...options, ignoredFiles, trial: [], installs: [] });
}

interface PoolState extends PoolOptions {
  ignoredFiles: () => Promise<IgnoredFiles>;
  /** Withheld files that these workspaces have all the same. */
  trial: readonly string[];
  /** What the two sides of a change get in place of the checkout's packages. */
  installs: readonly PackageInstalls[];
}

function refusalToInstall({ sandbox, contract }: PoolOptions): string | null {
  if (contract.environment.contree_image !== undefined) return "ConTree installs only with `setup`";
  return sandbox ? null : "cbc installs by itself only under isolation";
}

class Pool implements Workspaces {
  private readonly options: PoolState;
  /** Paths are written into what is installed and built, and they differ with and without a sandbox. */
  private readonly suffix: string;

  constructor(options: PoolState) {
    this.options = options;
    this.suffix = SLOT_SUFFIXES[options.sandbox?.name ?? "none"];
  }

  async use<T>(purpose: Purpose, commit: string, work: Work<T>): Promise<T> {
    const { objectStore, repository, contract, folder, inPlace, signal } = this.options;
    const slot = lockFreeSlot(folder, (purpose === "live" || purpose === "plain" ? "check" : purpose) + this.suffix);
    try {
      if (purpose === "plain") {
        const files = stageInPlace(objectStore, []);
        return await this.configure(slot.folder, files, await this.fromCheckout(), work, plainWorkspace);
      }
      if (purpose === "check" || purpose === "live") {
        const [machine, tracked] = [await this.machine(), await repository.files(commit)];
        if (!existsSync(join(slot.folder, "tree"))) seedCargoCache(join(slot.folder, "cache"), machine, tracked);
        const goCache = sharedGoCache(join(folder, `go-cache${this.suffix}`), machine, tracked);
        return await this.withWorkspace(
          slot.folder,
          commit,
          { ...(await this.dependenciesFor(commit)), goCache },
          work,
        );
      }
      if (purpose === "review")
        return await this.withWorkspace(slot.folder, commit, await this.dependenciesFor(commit), work, true);
      if (inPlace && purpose === "author") {
        const files = stageInPlace(objectStore, contract.left_out ?? []);
        return await this.configure(slot.folder, files, await this.fromCheckout(), work);
      }

      // An agent may be here to fix the very lockfile or build that fails.
      const needs = await this.dependenciesFor(commit).catch((error: unknown) => {
        if (!(error instanceof SetupError)) throw error;
        return this.dependenciesFor(contract.base);
      });
      const staged = await this.stage(slot.folder, commit, needs, true, purpose === "challenge");
      return await this.configure(slot.folder, staged, needs, async (workspace) => {
        if (await workspace.build({ timeoutMs: AUTHOR_BUILD_TIMEOUT_MS, signal })) await staged.revert();
        return work(workspace);
      }).finally(staged.erase);
    } finally {
      slot.release();
    }
  }

  async packagesOf(candidate: string, touched: readonly string[], checks: readonly Check[]): Promise<Packages> {
    const { objectStore, repository, contract } = this.options;
    const [base, own] = await Promise.all([projectAt(repository, contract.base), projectAt(repository, candidate)]);
    const checkout = { ...base, read: async (path: string) => readIfPresent(join(objectStore.checkout.root, path)) };
    const isInCheckout = (path: string): Promise<boolean> => repository.isInCheckout(candidate, path);
    const changes = await packageChanges({ base, candidate: own, checkout, isInCheckout }, touched, checks);
    const added = changes.flatMap(addedPackages);
    if (contract.environment.setup) return { added, unread: [] };
    const unread = touched.filter((path) => !isReadForPackages(path));
    if (changes.length === 0) return { added, unread };

    const install: Packages["install"] = async (signal) => {
      const context = {
        ...this.installer(),
        signal,
        candidate,
        touched,
        machine: await this.machine(),
        own: await this.ownDependencies(),
        fingerprint: await this.fingerprint(),
        refusal: refusalToInstall(this.options),
        ask: async (cwd: string, script: string) => {
          const command = {
            argv: ["/bin/sh", "-c", script],
            cwd,
            reads: [HELPERS],
            timeoutMs: ASK_TIMEOUT_MS,
            signal,
          } as const;
          return (await this.use("check", contract.base, (workspace) => workspace.run(command))).output;
        },
        onSecrets: this.options.onSecrets,
      };
      const installs: PackageInstalls[] = [];
      for (const change of changes) installs.push(await installBothSides(context, change));
      const problems = installs.flatMap((one) => one.problems);
      return { workspaces: new Pool({ ...this.options, installs }), problems };
    };
    return { added, unread, install };
  }

  async withheld(): Promise<Withheld> {
    const { variables, ignoredFiles, isOwnChange = false } = this.options;
    const [files, passed] = [await ignoredFiles(), passedVariables(this.options)];
    return {
      files: files.withheld(),
      barrierOf: files.barrierOf,
      variables: Object.keys(variables).filter((name) => /^[A-Z][A-Z\d_]{3,}$/.test(name) && !(name in passed)),
      carried: files.carried(),
      isOwnChange,
    };
  }

  trying(trial: readonly string[]): Workspaces {
    return new Pool({ ...this.options, trial });
  }

  async carry(paths: readonly string[]): Promise<void> {
    (await this.options.ignoredFiles()).carry(paths);
  }

  async fingerprint(): Promise<string> {
    return this.fingerprintWith(...(await this.options.ignoredFiles()).needed);
  }

  private readonly fingerprintWith = memoised(async (...needed: string[]): Promise<string> => {
    const { sandbox, contract, repository, installs } = this.options;
    const [own, machine, { files }] = await Promise.all([this.ownDependencies(), this.machine(), this.withheld()]);
    return fingerprintOf({
      machine,
      tracked: await repository.files(contract.base),
      own,
      needed,
      withheld: files,
      installs,
      isIsolated: sandbox !== null,
      isInstalledByUs: await this.needsSetup(contract.base),
    });
  });

  private async ownDependencies(): Promise<Dependency[]> {
    return (await this.options.ignoredFiles()).dependencies(this.options.trial);
  }

  private readonly machine = memoised(async (): Promise<Machine> => {
    const { objectStore, repository, contract, variables } = this.options;
    const { root } = objectStore.checkout;
    const outerEnvironments = poetryEnvironments(root, await repository.files(contract.base), variables);
    return { ...this.options, checkoutRoot: root, outerEnvironments };
  });

  private async dependenciesFor(commit: string): Promise<Dependencies> {
    return this.dependenciesWith(commit, ...(await this.options.ignoredFiles()).needed);
  }

  private readonly dependenciesWith = memoised(async (commit: string, ..._needed: string[]): Promise<Dependencies> => {
    const { contract, installs } = this.options;
    const { setup } = contract.environment;
    if (setup && (await this.needsSetup(commit)))
      return runSetup(this.installer(), setup, commit, await this.ownDependencies());
    return withInstalls(this.installer(), installs, commit, await this.fromCheckout());
  });

  private async fromCheckout(): Promise<Dependencies> {
    return { dependencies: await this.ownDependencies(), downloads: {} };
  }

  private async needsSetup(commit: string): Promise<boolean> {
    if (!this.options.contract.environment.setup) return false;
    return !(await checkoutHasDependencies(this.installer(), commit, await this.ownDependencies()));
  }

  private installer(): Installer {
    const { objectStore, repository, contract, folder, signal } = this.options;
    return {
      objectStore,
      repository,
      base: contract.base,
      carry: contract.environment.carry,
      folder: join(folder, `installs${this.suffix}`),
      signal,
      withWorkspace: this.withWorkspace.bind(this),
    };
  }

  private async withWorkspace<T>(
    slot: string,
    commit: string,
    needs: Needs,
    work: Work<T>,
    forAgent = false,
  ): Promise<T> {
    const staged = await this.stage(slot, commit, needs, forAgent);
    return this.configure(slot, staged, needs, work).finally(staged.erase);
  }

  private stage(
    slot: string,
    commit: string,
    { dependencies }: Dependencies,
    forAgent: boolean,
    isBlind = false,
  ): Promise<PooledStage> {
    const { objectStore, repository, sandbox, contract } = this.options;
    // An overlay forgets at the end of each command, and a build may write among the packages.
    const overlaid = sandbox?.hasOverlays === true && !contract.environment.build;
    return stage(slot, commit, {
      objectStore,
      repository,
      remapped: sandbox?.name === "bubblewrap",
      overlaid,
      dependencies,
      forAgent,
      isBlind,
      onSecrets: this.options.onSecrets,
    });
  }

  private async configure<T>(
    slot: string,
    staged: Stage,
    needs: Needs,
    work: Work<T>,
    open: typeof plainWorkspace = localWorkspace,
  ): Promise<T> {
    const { sandbox, contract, storeHome } = this.options;
    const machine = await this.machine();
    const { env, ...tools } = environmentFor(machine, needs, staged.root);
    // A sandbox has a temporary folder of its own. Elsewhere the path must be short enough for a socket.
    const temporary = sandbox ? null : mkdtempSync(join(realPath(tmpdir()), "cbc-"));
    const scratch = emptyFolder(join(slot, "scratch"));
    const cache = join(slot, "cache");
    try {
      mkdirSync(cache, { recursive: true });
      // A service that runs as another user must get through to its own folder.
      if (temporary && process.getuid?.() === 0) chmodSync(temporary, 0o711);
      return await work(
        open(
          staged,
          {
            ...tools,
            sandbox,
            env: { ...privateCaches(cache, scratch, needs.goCache), ...env, TMPDIR: temporary ?? "/tmp" },
            network: contract.environment.network,
            build: contract.environment.build,
            // Under bubblewrap, the workspace covers the checkout.
            hidden: [storeHome, ...(staged.root === machine.checkoutRoot ? [] : [machine.checkoutRoot])],
            turns: join(storeHome, "work", "turns"),
            slot,
            scratch,
            cache,
            sharedCaches: needs.goCache ? [needs.goCache] : [],
          },
          machine,
        ),
      );
    } finally {
      // The scratch folder may hold a copy of the agent's login.
      for (const folder of [scratch, temporary]) if (folder) remove(folder);
    }
  }
}
