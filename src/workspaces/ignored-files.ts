// The checkout's ignored files: those that checks get, and those that they get only once a test is seen to need them.
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { unique } from "../core/collections.js";
import { jsonIn } from "../core/json.js";
import { memoised } from "../core/memoised.js";
import { isWithin, nameOf } from "../core/paths.js";
import type { Barrier } from "../core/ports/workspace.js";
import { isEnvFile } from "../core/secrets/scan.js";
import { contentOnDisk } from "../system/credentials.js";
import { isFile, isFolder, readIfPresent, writeAtomically } from "../system/files.js";
import { findProgram } from "../system/process/process.js";
import { credentialFilesIn, type Dependency, dependencyAt, type SecretListener } from "./dependencies.js";

export interface IgnoredFilesOptions {
  root: string;
  /** What git ignores, with a folder in place of its files. */
  ignored: readonly string[];
  /** Those of them that every check gets. */
  dependencies: readonly Dependency[];
  /** Remembers what tests were seen to need. */
  record: string;
  mayCarryCredentials: boolean;
  onSecrets?: SecretListener;
}

/** What editors, test runners and other tools leave behind. */
const LEFTOVER =
  /(^|\/)(__pycache__|\.[\w-]*cache\w*|\.(idea|vscode|claude|hypothesis|turbo|nx|gradle|terraform|direnv|nyc_output|DS_Store)|htmlcov|coverage|target)(\/|$)|(^|\/)(\.coverage(\..*)?|coverage\.\w+)$|\.(log|pyc|sw[op]|orig|rej|bak|tsbuildinfo)$/;
const BUILD_FOLDER = /^(dist|build|out|bin|lib|es|esm|cjs|\.next|\.nuxt|\.output|\.svelte-kit)$/;
/** Each file is searched for credentials whenever it is carried. */
const MAX_FILES = 5000;
const MAX_BYTES = 64 * 2 ** 20;

export class IgnoredFiles {
  private readonly options: IgnoredFilesOptions;
  /** The paths that tests were seen to need, in any run. Checks do not get one that has a barrier now. */
  needed: readonly string[];

  constructor(options: IgnoredFilesOptions) {
    this.options = options;
    this.needed = z
      .array(z.string())
      .catch([])
      .parse(jsonIn(readIfPresent(options.record) ?? ""));
  }

  /** `trial` are further paths, which get stand-ins for the credentials that checks may not have. */
  dependencies(trial: readonly string[] = []): Dependency[] {
    const { dependencies, mayCarryCredentials } = this.options;
    const found = unique([...this.carried(), ...trial]).map((path) => this.examined(path));
    return [...dependencies, ...found.map((own) => ({ ...own, isMasked: !mayCarryCredentials }))];
  }

  carried(): string[] {
    return this.candidates().filter((path) => this.needed.includes(path) && this.barrierOf(path) === null);
  }

  withheld(): string[] {
    const carried = this.carried();
    return this.candidates().filter((path) => !carried.includes(path));
  }

  carry(paths: readonly string[]): void {
    this.needed = unique([...this.needed, ...paths]);
    writeAtomically(this.options.record, JSON.stringify(this.needed));
  }

  readonly barrierOf = memoised((path: string): Barrier | null => {
    const { root, mayCarryCredentials } = this.options;
    if (!isSmall(join(root, path))) return "untried";
    if (isBuilt(join(root, path))) return "built";
    return !mayCarryCredentials && this.examined(path).credentialFiles.length > 0 ? "credentials" : null;
  });

  private readonly examined = memoised((path: string): Dependency => {
    const { root, onSecrets } = this.options;
    const found = dependencyAt(path, { source: root, installedAt: root });
    return { ...found, isFound: true, credentialFiles: credentialFilesIn(found, onSecrets) };
  });

  /** Env files come first, as the likeliest to be needed. */
  private readonly candidates = memoised((): string[] => {
    const { ignored, dependencies } = this.options;
    const isGiven = (path: string): boolean =>
      dependencies.some((given) => isWithin(given.path, path) || isWithin(path, given.path));
    const rest = ignored.filter((path) => !LEFTOVER.test(path) && !isGiven(path));
    // Git also lists a folder all of whose files are ignored one by one.
    const hasBelow = (paths: readonly string[], folder: string): boolean =>
      paths.some((path) => path.startsWith(`${folder}/`));
    const kept = rest.filter((path) => hasBelow(rest, path) || !hasBelow(ignored, path));
    return kept
      .filter((path) => !kept.some((folder) => path.startsWith(`${folder}/`)))
      .sort((a, b) => Number(isEnvFile(b)) - Number(isEnvFile(a)));
  });
}

/** What was made from the checkout's code would stand in for another tree's: a folder, a program, or a.js beside a.ts. */
function isBuilt(place: string): boolean {
  if (isFolder(place)) return BUILD_FOLDER.test(nameOf(place));
  const isProgram = findProgram(place, "") !== null && contentOnDisk(place).includes(0);
  const [, stem] = /^(.*)\.[cm]?js$/.exec(place) ?? [];
  return isProgram || (stem !== undefined && ["ts", "tsx", "mts", "cts"].some((type) => isFile(`${stem}.${type}`)));
}

/** Whether it is plain files within the limits, all of which we can read. */
function isSmall(place: string): boolean {
  let [files, bytes] = [0, 0];
  const add = (file: string): boolean => {
    bytes += statSync(file).size;
    return ++files <= MAX_FILES && bytes <= MAX_BYTES;
  };
  const fits = (folder: string): boolean =>
    readdirSync(folder, { withFileTypes: true }).every((entry) => {
      const path = join(folder, entry.name);
      if (entry.name === ".git" || (entry.isSymbolicLink() && !isFile(path))) return false;
      return entry.isDirectory() ? fits(path) : add(path);
    });
  try {
    return isFolder(place) ? fits(place) : isFile(place) && add(place);
  } catch {
    return false;
  }
}
