import type { Check, Service } from "../contract.js";
import type { LeftOut } from "../left-out.js";

export interface Command {
  argv: readonly [string, ...string[]];
  /** Relative to the workspace's root. */
  cwd: string;
  /** Added to the allow-listed environment. */
  env?: Readonly<Record<string, string>>;
  stdin?: string;
  /** In place of `stdin`, for an agent that we talk to. Its standard output then goes to `onLine` alone. */
  stdinStream?: AsyncIterable<string | Uint8Array>;
  timeoutMs: number;
  /** Aborting ends the command as a timeout does. */
  signal?: AbortSignal;
  /** Has the network, even where checks do not. */
  network?: boolean;
  /** Further paths that the command must be able to read. */
  reads?: readonly string[];
  /** Further paths that it must be able to write. */
  writes?: readonly string[];
  /** What must be up while it runs, and their variables. If one is not, the command ends as `not_started`. */
  services?: { list: readonly Service[]; env: Readonly<Record<string, string>> };
  /** Sees every line of standard output, however much of it `Exit.output` drops. */
  onLine?: (line: string) => void;
}

export interface Exit {
  /** Null where the command was ended, or never started. */
  code: number | null;
  ending: "exited" | "stopped" | "not_started";
  /** Standard output and error as they came, with the middle of a long one cut. */
  output: string;
  seconds: number;
}

/** A checkout of one commit, with the project's dependencies, that nothing else is using. */
export interface Workspace {
  /** Where commands see the files. */
  readonly root: string;
  /** Where we see them. Commands have written here, so trust no link in it. */
  readonly hostRoot: string;
  /** An empty folder that commands can write to, at one path for them and for us. */
  readonly scratch: string;
  /** A folder for build caches. It outlives the workspace, but is never shared with one in use. */
  readonly cache: string;
  readonly isolated: boolean;
  /** The environment that every command starts from. */
  readonly env: Readonly<Record<string, string>>;
  /** Never rejects for what the command does. When it resolves, every process that the command started is dead. */
  run(command: Command): Promise<Exit>;
  /** Runs the project's build, the first time that it is called. Null if there is none. */
  build(limits: Pick<Command, "timeoutMs" | "signal">): Promise<Exit | null>;
  /** Puts a file there without adding it to any commit. Null removes it. Rejects a path that leaves the workspace. */
  write(path: string, content: string | null, executable?: boolean): Promise<void>;
  /** The files as they are now, without what git ignores. Call it once, when no command is left to run. */
  snapshot(): Promise<Snapshot>;
}

export interface Snapshot {
  tree: string;
  leftOut: LeftOut[];
}

/** The environment is at fault: a workspace could not be made ready. */
export class SetupError extends Error {
  override readonly name = "SetupError";
  readonly log: string;
  readonly hint: string | undefined;

  constructor(message: string, log: string, hint?: string) {
    super(message);
    this.hint = hint;
    this.log = log;
  }
}

/** A remote sandbox cannot do its job. That says nothing of the change, so no check may take it for a result. */
export class OutageError extends Error {
  override readonly name = "OutageError";
  readonly hint: string;

  constructor(message: string, hint: string) {
    super(message);
    this.hint = hint;
  }
}

/** Checks now get more of the checkout's files, so whatever they have shown so far must be found out again. */
export class FilesCarried extends Error {
  override readonly name = "FilesCarried";
}

/** Why checks get an ignored file only if `carry` lists it. One that is `untried` is too large, or would leave this machine. */
export type Barrier = "credentials" | "built" | "untried";

/** What the user's own run of the tests has, and a check has not. */
export interface Withheld {
  /** Ignored files and folders, apart from caches and logs. */
  files: readonly string[];
  barrierOf: (path: string) => Barrier | null;
  variables: readonly string[];
  /** The ignored files that checks do get, because tests were seen to need them. */
  carried: readonly string[];
  /** The candidate is the user's own work, so it may ask for their files as the base may. */
  isOwnChange: boolean;
}

/** Why a side has packages that are not quite its own, though its tests can run. */
export interface InstallProblem {
  /**
   * `base`: the base has the candidate's packages. `drift`: both sides have the checkout's versions of some that the change
   * leaves alone. `script`: one of those is not built, since its install script fails on the base.
   */
  kind: "base" | "drift" | "script";
  message: string;
  log: string;
  hint: string;
}

/** What a change does to the packages that the checks use. */
export interface Packages {
  /** Those that the base has under no version, with the file that names each. */
  added: { name: string; version: string | null; file: string }[];
  /** The changed files that no install takes into account. */
  unread: readonly string[];
  /**
   * Absent where both sides need the checkout's, or `setup` sees to it. Gives workspaces in which each side has its own.
   * Rejects with a `SetupError` if the candidate cannot have those that it changes.
   */
  install?: (signal: AbortSignal) => Promise<{ workspaces: Workspaces; problems: readonly InstallProblem[] }>;
}

/**
 * `live` is a check that we talk to, through files, while it runs. `challenge` can reach no commit but its own. `plain` is
 * the user's own checkout, with no isolation.
 */
export type Purpose = "author" | "review" | "challenge" | "check" | "live" | "plain";

export interface Workspaces {
  /**
   * Lends a clean workspace for as long as `work` runs. An agent's is never one that checks use.
   * Rejects with a `SetupError` if it cannot be made ready.
   */
  use<T>(purpose: Purpose, commit: string, work: (workspace: Workspace) => Promise<T>): Promise<T>;
  /** Changes with anything besides the tree that a check reads: packages, carried files, toolchains, the isolation. */
  fingerprint(): Promise<string>;
  /** `touched` are the paths in which the candidate differs from the base. */
  packagesOf(candidate: string, touched: readonly string[], checks: readonly Check[]): Promise<Packages>;
  withheld(): Promise<Withheld>;
  /** Workspaces that also have these withheld files, with stand-ins for the credentials that checks may not have. */
  trying(paths: readonly string[]): Workspaces;
  /** Gives these withheld files to every later workspace of the project, while they have no barrier. */
  carry(paths: readonly string[]): Promise<void>;
}
