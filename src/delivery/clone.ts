// Our own copy of a repository that no person here has checked out. It has history, and no files.
import { existsSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { UsageError } from "../core/errors.js";
import { excerpt } from "../core/text.js";
import { emptyFolder } from "../system/files.js";
import { Git, GitError } from "../system/git/git.js";

export interface Upstream {
  /** It has passed `placeOfAddress`. */
  url: string;
  /** What the remote is called in the clone. */
  name: string;
  /** How git is to log in, beyond what this machine's own settings say. */
  env: Readonly<Record<string, string>>;
}

const MAX_ERROR_CHARS = 400;

/** Makes the clone unless it is there. With no upstream it is an empty repository. Callers take turns. */
export async function ensureClone(root: string, upstream: Upstream | null, objectFormat: string): Promise<void> {
  if (existsSync(root)) return;
  const draft = emptyFolder(join(dirname(root), ".draft"));
  if (upstream) {
    const flags = ["--quiet", "--no-checkout", "--template=", `--origin=${upstream.name}`];
    await runRemoteGit(draft, upstream, "clone", ...flags, "--", upstream.url, ".");
  } else await new Git({ cwd: draft }).text("init", "--quiet", "--template=", `--object-format=${objectFormat}`);
  renameSync(draft, root);
}

/** Nothing is pruned: the object store borrows these objects, and a task may stand on a branch that has since gone. */
export async function fetchClone(root: string, upstream: Upstream): Promise<void> {
  const { name, url } = upstream;
  await new Git({ cwd: root }).text("config", `remote.${name}.url`, url);
  const flags = ["--quiet", "--force", "--tags", "--no-recurse-submodules", "--no-auto-gc", "--no-write-fetch-head"];
  await runRemoteGit(root, upstream, "fetch", ...flags, "--", name, `+refs/heads/*:refs/remotes/${name}/*`);
}

async function runRemoteGit(cwd: string, { url, env }: Upstream, verb: string, ...args: string[]): Promise<void> {
  const limits = {
    GIT_ALLOW_PROTOCOL: "https:http:ssh:file",
    GIT_HTTP_LOW_SPEED_LIMIT: "1",
    GIT_HTTP_LOW_SPEED_TIME: "60",
  };
  try {
    await new Git({ cwd, env: { ...limits, ...env } }).text(verb, ...args);
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    throw new UsageError(
      `git could not ${verb} ${url}: ${excerpt(error.stderr.replace(/\s+/g, " "), MAX_ERROR_CHARS)}`,
      "Give this machine read access to it: CBC_FORGE_TOKEN, a git credential helper or an ssh key.",
    );
  }
}
