// All that a tree's results depend on besides the tree, as one hash.
import { join } from "node:path";
import { isEnvFile } from "../core/secrets/scan.js";
import { sha256 } from "../system/files.js";
import { VERSION } from "../system/installation.js";
import type { Dependency } from "./dependencies.js";
import { type Machine, passedVariables } from "./environment.js";
import { pathsOutside, stampOf } from "./install-stamp.js";
import type { PackageInstalls } from "./packages/install.js";
import { isVirtualEnv } from "./python-environments.js";

export interface Surroundings {
  machine: Machine;
  /** The base's files. */
  tracked: readonly string[];
  /** The checkout's packages and carried files. */
  own: readonly Dependency[];
  /** The ignored files that tests were found to need. */
  needed: readonly string[];
  /** Those that workspaces do not get. */
  withheld: readonly string[];
  installs: readonly PackageInstalls[];
  isIsolated: boolean;
  /** The base's packages come from `setup`. */
  isInstalledByUs: boolean;
}

export async function fingerprintOf(surroundings: Surroundings): Promise<string> {
  const { machine, tracked, own, needed, withheld, installs, isIsolated, isInstalledByUs } = surroundings;
  // A test that was skipped, or failed, may run once an env file is there.
  const envFiles = withheld.filter(isEnvFile).map((path) => join(machine.checkoutRoot, path));
  const inside = own.map(({ source, path }) => join(source, path));
  const outside = await pathsOutside(machine, tracked, inside.filter(isVirtualEnv));
  const stamp = stampOf([...[...inside, ...envFiles].map((path) => ({ path })), ...outside], machine.checkoutRoot);
  return sha256(
    JSON.stringify([
      VERSION,
      isIsolated,
      passedVariables(machine),
      machine.expose,
      isInstalledByUs,
      installs.map(({ base, candidate }) => [base, candidate]),
      needed,
      stamp,
    ]),
  );
}
