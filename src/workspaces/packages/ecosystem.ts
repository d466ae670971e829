import type { Command } from "../../core/ports/workspace.js";
import type { Project, Runner } from "../../runners/runner.js";
import { quote } from "../../system/process/shell.js";

/** One thing that a manifest or a lockfile asks for. */
export interface Pin {
  /** Empty, or the file's path, for what is no package and has a say in the install all the same. */
  name: string;
  /** Null for a range. */
  version: string | null;
  /** All else that tells it from another pin of that name. */
  detail: string;
  file: string;
  /** The manifest's list that names it. A lockfile's entry has none. */
  group?: string;
  /** Where it comes from, if that is not the usual registry. */
  source?: string;
}

/** What a change does to the packages of one folder. */
export interface PackageChange {
  ecosystem: Ecosystem;
  folder: string;
  /** The folders and the commands of the checks that use those packages. */
  cwds: readonly string[];
  commands: readonly string[];
  before: readonly Pin[];
  after: readonly Pin[];
  /** The names whose pins differ. */
  names: ReadonlySet<string>;
  /** Those that both sides pin alike, and the user's checkout does not: it is on another branch or commit. */
  drifted: ReadonlySet<string>;
  /** Whether any pin differs between the two sides, even one with no name. */
  isChanged: boolean;
}

/** The versions of each package that the checkout has. */
export type InstalledVersions = ReadonlyMap<string, readonly string[]>;

/** One side's install, in a sandbox. A step that fails rejects with a `SetupError`. */
export interface InstallJob extends PackageChange {
  pins: readonly Pin[];
  installed: InstalledVersions;
  project: Project;
  /** A folder that commands can write to, which is kept with the install. */
  kept: string;
  /** One that is removed afterwards. */
  scratch: string;
  /** The variables that every command gets. */
  env: Readonly<Record<string, string>>;
  /** Runs a script with the network and the user's registry settings. It must run no code of a package or of the change. */
  download: (script: string, more?: Pick<Partial<Command>, "cwd" | "env">) => Promise<void>;
  /** Runs a script as a check would run, and with no credential at all. */
  build: (script: string, more?: Pick<Partial<Command>, "cwd" | "env">) => Promise<void>;
  /** As `build`, but it gives the output whatever the status, and only reads `kept`. So a download can follow it. */
  ask: (script: string, more?: Pick<Partial<Command>, "cwd" | "env">) => Promise<string>;
  /** Where `hasOwnScripts`, puts this side's sources in place of the base's. No download may follow it. */
  checkOutSources: () => Promise<void>;
}

/** What an install made outside the tree. */
export interface InstallResult {
  /** Variables that name folders of downloaded packages. */
  downloads?: Record<string, string>;
  /** By the folder that each serves. */
  virtualEnvs?: Record<string, string>;
  /** The install script of a package that the change leaves alone failed, and all else is there. */
  scriptFailure?: { message: string; log: string };
}

/** All that cbc knows of one language's packages. To add one, write a file beside this one, and a line in `change.ts`. */
export interface Ecosystem {
  /** The name of any source file of its language. */
  source: string;
  /** The only runner that uses these packages, where the language has others. */
  runner?: Runner;
  /** An install links to what the user has downloaded, and so is made again once that changes. */
  linksToUserCache?: boolean;
  /** Whether a file says which packages are needed. */
  isPinFile(path: string): boolean;
  /** The folder in which a file's packages are installed. */
  folderOf(project: Project, path: string): Promise<string>;
  /** It may throw on a file that is malformed. */
  pinsIn(path: string, text: string): Pin[];
  /** Whether the download takes a changed file from the candidate. All others, settings above all, are the base's. */
  takes(path: string): boolean;
  /** Whether the install runs scripts of the project itself, which may read any of its sources. */
  hasOwnScripts?(project: Project, folder: string): Promise<boolean>;
  /** The user's registry settings: files in their home folder or the checkout, and variables. */
  settings: { files: readonly string[]; variables: RegExp };
  install(job: InstallJob): Promise<InstallResult>;
  /** Absent where the toolchain picks each tree's versions from a cache, so that no tree can get another's. */
  checkout?: {
    /** `run` gives a command's output in a workspace with the checkout's packages. */
    versions(root: string, change: PackageChange, run: (script: string) => Promise<string>): Promise<InstalledVersions>;
    /** The names of the ignored files that an install replaces. */
    replaced: RegExp;
    /** An install starts from the checkout's virtual environment. */
    isBuiltOn?: boolean;
    /** Installs the folder's packages, for the user or for `setup`. */
    commands(project: Project, change: PackageChange): { user: string; setup: string };
  };
}

export function inEach(folders: readonly string[], command: string): string {
  return folders.map((folder) => `(cd ${quote(folder || ".")} && ${command})`).join(" && ");
}

/** The members of a parsed table, or none if it is anything else. */
export function entriesOf(table: unknown): [string, unknown][] {
  return typeof table === "object" && table !== null ? Object.entries(table) : [];
}

export function valueAt(table: unknown, ...keys: readonly string[]): unknown {
  return keys.reduce((outer, key) => (outer as Record<string, unknown> | null | undefined)?.[key], table);
}

export function textAt(table: unknown, ...keys: readonly string[]): string | undefined {
  const value = valueAt(table, ...keys);
  return typeof value === "string" ? value : undefined;
}
