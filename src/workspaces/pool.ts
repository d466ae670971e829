import { mkdirSync, mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import type { Contract } from "../core/contract.js";
import { memoised } from "../core/memoised.js";
import type { Repository } from "../core/ports/repository.js";
import type { Workspaces } from "../core/ports/workspace.js";
import { emptyFolder, realPath, remove, sha256 } from "../system/files.js";
import { VERSION } from "../system/installation.js";
import { findProgram } from "../system/process.js";
import type { Sandbox } from "../system/sandbox.js";
import type { Shadow } from "../system/shadow.js";
import { PROXY_VARIABLES, pickVariables, toolchainPaths, toolchainVariables } from "../system/toolchains.js";
import { type Dependencies, findDependencies, installTimes, isVirtualEnv, virtualEnvNeeds } from "./dependencies.js";
import { stageInPlace } from "./in-place.js";
import { relocate } from "./mirror.js";
import { claimSlot } from "./slot.js";
import { stage } from "./stage.js";
import { privateCaches } from "./tool-settings.js";
import { localWorkspace } from "./workspace.js";

export interface PoolOptions {
  shadow: Shadow;
  repository: Repository;
  contract: Pick<Contract, "base" | "environment">;
  sandbox: Sandbox | null;
  /** The folder of this checkout's pool. */
  folder: string;
  /** Our store, which no sandbox may see. */
  storeHome: string;
  /** Our own environment. Only what is allow-listed, or named in `passEnv`, goes further. */
  variables: Readonly<Record<string, string | undefined>>;
  passEnv: readonly string[];
  /** Further paths that the operator lets a sandbox read. */
  expose: readonly string[];
  /** The agent edits the user's own files. */
  inPlace: boolean;
}

/** Workspaces on this machine, kept between uses so that only what differs is written again. */
export function localWorkspaces(options: PoolOptions): Workspaces {
  const { shadow, repository, contract, sandbox, variables } = options;
  const home = realPath(variables.HOME ?? "/");
  const passed = {
    ...toolchainVariables(variables),
    ...pickVariables(variables, (name) => options.passEnv.includes(name)),
    // Runners take this to mean: do not watch, do not write snapshots, do not reuse a server that is up.
    CI: "true",
  };
  const installed = memoised(
    async (): Promise<Dependencies> =>
      findDependencies(shadow, await repository.files(contract.base), contract.environment.carry),
  );
  const prefixes = (dependencies: Dependencies): string[] => [
    ...dependencies.folders.map((path) => join(dependencies.source, path)),
    ...(variables.PATH ?? "").split(delimiter).map((folder) => dirname(folder)),
  ];

  return {
    async use(purpose, commit, work) {
      const dependencies = await installed();
      const slot = claimSlot(options.folder, `${purpose}${sandbox ? "" : "-open"}`);
      // A sandbox has a /tmp of its own. Elsewhere the path must be short enough for a socket.
      const temporary = sandbox ? null : mkdtempSync(join(realPath(tmpdir()), "cbc-"));
      const scratch = join(slot.folder, "scratch");
      const cache = join(slot.folder, "cache");
      try {
        mkdirSync(cache, { recursive: true });
        const staged =
          purpose === "author" && options.inPlace
            ? stageInPlace(shadow)
            : await stage(slot.folder, commit, { shadow, sandbox, dependencies });
        const env = Object.entries(passed).map(([name, value]) => [
          name,
          name === "HOME" ? value : relocate(value, shadow.checkout.root, staged.root),
        ]);
        return await work(
          localWorkspace(staged, {
            sandbox,
            dependencies,
            env: { ...privateCaches(cache, scratch), ...Object.fromEntries(env), TMPDIR: temporary ?? "/tmp" },
            networkEnv: pickVariables(variables, (name) => PROXY_VARIABLES.test(name)),
            network: contract.environment.network,
            toolchains: [
              ...toolchainPaths(variables, home),
              ...prefixes(dependencies).flatMap((folder) => virtualEnvNeeds(folder, home)),
              ...options.expose,
            ],
            hidden: [options.storeHome],
            slot: slot.folder,
            scratch: emptyFolder(scratch),
            cache,
          }),
        );
      } finally {
        // The scratch folder may hold a copy of the agent's login.
        for (const folder of [scratch, temporary]) if (folder) remove(folder);
        slot.release();
      }
    },

    fingerprint: memoised(async (): Promise<string> => {
      const dependencies = await installed();
      const programs = ["node", "python3", "go", "cargo"]
        .flatMap((name) => findProgram(name, variables.PATH) ?? [])
        .map(realPath);
      const carried = [...dependencies.folders, ...dependencies.files].map((path) => join(dependencies.source, path));
      const stamps = installTimes([...carried, ...prefixes(dependencies).filter(isVirtualEnv), ...programs]);
      return sha256(
        JSON.stringify([VERSION, sandbox !== null, passed, options.expose, dependencies, programs, stamps]),
      );
    }),
  };
}
