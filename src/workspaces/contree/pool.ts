import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { memoised } from "../../core/memoised.js";
import { OutageError, type Workspaces } from "../../core/ports/workspace.js";
import { emptyFolder, remove, sha256 } from "../../system/files.js";
import { HELPERS } from "../../system/installation.js";
import { lockFreeSlot } from "../../system/locks.js";
import { pickVariables } from "../../system/toolchains.js";
import { checkoutDependencies } from "../dependencies.js";
import { localWorkspaces, type PoolOptions } from "../pool.js";
import { stage } from "../stage.js";
import { privateCaches } from "../tool-settings.js";
import { Contree } from "./client.js";
import type { Account } from "./http.js";
import { type ImageContext, imagesFor } from "./images.js";
import { remoteWorkspace } from "./workspace.js";

/** Checks run in ConTree, on `system` with the project on top. Agents stay on this machine, with their logins. */
export function contreeWorkspaces(options: PoolOptions, account: Account, system: string): Workspaces {
  const { objectStore, repository, contract, folder, variables, passEnv } = options;
  const { environment } = contract;
  const local = localWorkspaces(options);
  const contree = new Contree(account);
  const env = { ...pickVariables(variables, (name) => passEnv.includes(name)), CI: "true" };

  // What is installed here may not run there, so `setup` takes its place.
  const dependencies = memoised(async () =>
    (await checkoutDependencies(options)).dependencies.filter(
      ({ isFolder }) => !isFolder || environment.setup === null,
    ),
  );
  const staged: ImageContext["staged"] = async (commit, work) => {
    const slot = lockFreeSlot(folder, "check-remote");
    try {
      const staging = { objectStore, repository, remapped: true, overlaid: true, forAgent: false };
      const files = await stage(slot.folder, commit, { ...staging, dependencies: await dependencies() });
      return await work(files, slot.folder).finally(files.erase);
    } finally {
      slot.release();
    }
  };
  const imageOf = imagesFor({ ...options, contree, system, env, dependencies, staged });

  const workspaces: Workspaces = {
    async use(purpose, commit, work) {
      if (purpose === "live" && options.sandbox === null)
        throw new OutageError(
          "the behaviour diff, properties and contracts cannot run in ConTree, and this machine has no sandbox",
          "Use --sandbox local.",
        );
      if (purpose !== "check") return local.use(purpose, commit, work);
      const image = await imageOf(commit);
      return staged(commit, async (files, slot) => {
        const [scratch, cache] = [emptyFolder(join(slot, "scratch")), join(slot, "cache")];
        mkdirSync(cache, { recursive: true });
        const setting = {
          ...environment,
          env: { ...privateCaches(cache, scratch), ...env },
          scratch,
          cache,
          turns: join(folder, "../turns"),
        };
        try {
          return await work(remoteWorkspace(files, { ...setting, contree, image, shipped: [HELPERS], slot }));
        } finally {
          remove(scratch);
        }
      });
    },
    fingerprint: async () => sha256(JSON.stringify([account.url, system, await local.fingerprint()])),
    // Nothing is uploaded that nobody listed.
    withheld: async () => ({ ...(await local.withheld()), carried: [], barrierOf: () => "untried" }),
    async packagesOf(...change) {
      const { install, ...packages } = await local.packagesOf(...change);
      return { ...packages, install: install && (async (signal) => ({ ...(await install(signal)), workspaces })) };
    },
    trying: () => workspaces,
    carry: (paths) => local.carry(paths),
  };
  return workspaces;
}
