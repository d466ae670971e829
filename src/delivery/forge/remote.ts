// Git's side of a forge. It runs in our own git directory, so no config or hook of the user's sees the token.

import { join } from "node:path";
import { UsageError } from "../../core/errors.js";
import type { Destination } from "../../core/forge/destination.js";
import { ForgeBusyError } from "../../core/ports/forge.js";
import { remove } from "../../system/files.js";
import { DURABLY, GitError } from "../../system/git/git.js";
import { ownLfsFolder } from "../../system/git/lfs.js";
import type { ObjectStore } from "../../system/git/object-store.js";
import type { Token } from "./access.js";

export interface ForgeRemote {
  /** The tip of the branch that changes are meant for. It is kept under `name`. */
  fetch(name: string): Promise<string>;
  /** Moves a task's branch, or with null deletes it, provided that it is absent or at one of `ours`. */
  push(branch: string, commit: string | null, ours: readonly string[]): Promise<void>;
  /** Uploads these objects from our own git-lfs folder. */
  pushLfs(oids: readonly string[]): Promise<void>;
}

const PASSING =
  /could not resolve|failed to connect|couldn't connect|timed out|too slow|connection (reset|refused)|empty reply|early EOF|(error:|HTTP) (5\d\d|429)|stale info|cannot lock/i;
const MAX_COMPLAINT_CHARS = 400;

export function remoteOf(
  objectStore: ObjectStore,
  { url, owner, repo, branch: target }: Destination,
  token: Token,
): ForgeRemote {
  const address = `${url}/${owner}/${repo}.git`;

  const talk = async (doing: string, ...args: string[]): Promise<string> =>
    objectStore.git
      .with({ env: loginEnvironment(await token()) })
      .text(...args)
      .catch((error: unknown) => {
        if (!(error instanceof GitError)) throw error;
        const message = `git could not ${doing} ${address}: ${error.stderr.replace(/\s+/g, " ").slice(0, MAX_COMPLAINT_CHARS)}`;
        if (PASSING.test(error.stderr)) throw new ForgeBusyError(message);
        throw new UsageError(message, "Check the remote, forge.branch, and that CBC_FORGE_TOKEN may write there.");
      });

  return {
    async fetch(name) {
      const ref = `refs/cbc/${name}`;
      // Only the task's holder writes this ref, so a lock on it is what a crash left.
      remove(join(objectStore.gitDir, `${ref}.lock`));
      const quietly = ["--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc"];
      await talk("fetch from", ...DURABLY, "fetch", ...quietly, address, `+refs/heads/${target}:${ref}`);
      return objectStore.git.text("rev-parse", ref);
    },

    async pushLfs(oids) {
      if (oids.length === 0) return;
      if ((await objectStore.git.maybe("lfs", "version")) === null)
        throw new UsageError(
          "the change has git-lfs files, and git-lfs is not installed",
          "Install it, and resume the task.",
        );
      const settings = [
        `lfs.storage=${ownLfsFolder(objectStore)}`,
        `lfs.url=${address}/info/lfs`,
        `remote.forge.url=${address}`,
      ];
      await talk(
        "upload git-lfs files to",
        ...settings.flatMap((own) => ["-c", own]),
        "lfs",
        "push",
        "--object-id",
        "forge",
        ...oids,
      );
    },

    async push(branch, commit, ours) {
      if (branch === target)
        throw new UsageError(`cbc never pushes to ${target}`, "Set forge.branch to another branch.");
      const ref = `refs/heads/${branch}`;
      const rows = (await talk("read", "ls-remote", address, ref)).split("\n").map((row) => row.split("\t"));
      const tip = rows.find(([, name]) => name === ref)?.[0] ?? null;
      if (tip === commit) return;
      if (tip !== null && !ours.includes(tip))
        throw new UsageError(
          `the branch ${branch} on the forge holds commits that cbc did not push`,
          "Finish that pull request by hand, or delete its branch.",
        );
      await talk(
        "push to",
        "push",
        "--quiet",
        `--force-with-lease=${ref}:${tip ?? ""}`,
        address,
        `${commit ?? ""}:${ref}`,
      );
    },
  };
}

/** In the environment, since any user of the machine can read a command line. */
export function loginEnvironment(token: string): Record<string, string> {
  const settings = Object.entries({
    "http.extraHeader": `Authorization: Basic ${basicLogin(token)}`,
    "http.followRedirects": "false",
    "http.lowSpeedLimit": "1",
    "http.lowSpeedTime": "60",
  });
  return Object.fromEntries([
    ["GIT_ASKPASS", ""],
    ["GIT_CONFIG_COUNT", String(settings.length)],
    ...settings.flatMap(([key, value], index) => [
      [`GIT_CONFIG_KEY_${index}`, key],
      [`GIT_CONFIG_VALUE_${index}`, value],
    ]),
  ]) as Record<string, string>;
}

export function basicLogin(token: string): string {
  return Buffer.from(`x-access-token:${token}`).toString("base64");
}
