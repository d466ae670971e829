import { type ChildProcessWithoutNullStreams, execFile, spawn } from "node:child_process";
import { FREE_ROOM, StoreError, UsageError } from "../../core/errors.js";

export interface GitOptions {
  cwd?: string;
  env?: Readonly<Record<string, string>>;
  stdin?: string | Buffer;
  /** Settings, each as `key=value`. */
  config?: readonly string[];
}

/** Git's own words are the best account of what is wrong with a repository, so they are shown as any other advice is. */
export class GitError extends UsageError {
  readonly stderr: string;
  readonly exitCode: number | null;

  constructor(args: readonly string[], stderr: string, exitCode: number | null) {
    super(
      `git ${args.find((word) => /^[a-z][a-z-]*$/.test(word))} failed: ${stderr}`,
      "See that `git status` and `git fsck` work in the checkout, and that its files can be read.",
    );
    this.stderr = stderr;
    this.exitCode = exitCode;
  }
}

/** Inside a git hook, these point at the repository that runs the hook. */
const LOCATING =
  /^GIT_(DIR|WORK_TREE|INDEX_FILE|PREFIX|COMMON_DIR|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|NAMESPACE)$/;

/** No call of ours runs a hook, starts a daemon, or leaves a shared index behind. */
const QUIET = [
  "core.hooksPath=/dev/null",
  "core.fsmonitor=false",
  "core.splitIndex=false",
  "core.safecrlf=false",
  "gc.auto=0",
];

/** For a call whose objects and refs the ledger will name: they are on the disk when it returns. */
export const DURABLY = ["-c", "core.fsync=committed"];

const MAX_OUTPUT_BYTES = 2 ** 30;
const DISK_FULL = /No space left on device|Disk quota exceeded|Out of diskspace/;

/** One way of calling git: where, and with which environment. */
export class Git {
  private readonly defaults: GitOptions;

  constructor(defaults: GitOptions) {
    this.defaults = defaults;
  }

  with(options: GitOptions): Git {
    const { env, config = [] } = this.defaults;
    return new Git({
      ...this.defaults,
      ...options,
      env: { ...env, ...options.env },
      config: [...config, ...(options.config ?? [])],
    });
  }

  bytes(...args: string[]): Promise<Buffer> {
    const options = { ...this.spawnOptions(), encoding: "buffer" as const, maxBuffer: MAX_OUTPUT_BYTES };
    return new Promise((resolve, reject) => {
      const child = execFile("git", this.argv(args), options, (error, stdout, stderr) => {
        if (!error) resolve(stdout);
        else if (error.code === "ENOENT")
          reject(new UsageError("git was not found", "Install git, and put it on PATH."));
        else if (DISK_FULL.test(stderr.toString()))
          reject(new StoreError(`the disk is full: ${stderr.toString().trim().split("\n")[0]}`, FREE_ROOM));
        else
          reject(
            new GitError(
              args,
              stderr.toString().trim() || error.message,
              typeof error.code === "number" ? error.code : null,
            ),
          );
      });
      child.stdin?.on("error", () => {}).end(this.defaults.stdin);
    });
  }

  /** For a command that answers as it is asked. */
  start(...args: string[]): ChildProcessWithoutNullStreams {
    return spawn("git", this.argv(args), this.spawnOptions());
  }

  async text(...args: string[]): Promise<string> {
    return (await this.bytes(...args)).toString().replace(/\n$/, "");
  }

  /** For a command that was given `-z`. */
  async list(...args: string[]): Promise<string[]> {
    return (await this.bytes(...args)).toString().split("\0").slice(0, -1);
  }

  /** For a question to which failing is git's way of saying no. */
  async maybe(...args: string[]): Promise<string | null> {
    try {
      return await this.text(...args);
    } catch (error) {
      if (error instanceof GitError && error.exitCode !== null) return null;
      throw error;
    }
  }

  private argv(args: readonly string[]): string[] {
    return [...[...QUIET, ...(this.defaults.config ?? [])].flatMap((setting) => ["-c", setting]), ...args];
  }

  private spawnOptions(): { cwd: string | undefined; env: NodeJS.ProcessEnv } {
    const { cwd, env } = this.defaults;
    const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => !LOCATING.test(name)));
    const fixed = { LC_ALL: "C", GIT_OPTIONAL_LOCKS: "0", GIT_TERMINAL_PROMPT: "0", GIT_LITERAL_PATHSPECS: "1" };
    return { cwd, env: { ...inherited, ...fixed, ...env } };
  }
}

/** A commit counts as its own ancestor. */
export async function isAncestor(git: Git, commit: string, tip: string): Promise<boolean> {
  return (await git.maybe("merge-base", "--is-ancestor", commit, tip)) !== null;
}
