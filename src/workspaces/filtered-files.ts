// Files that git stores in one form and checks out in another: git-lfs, and the user's own filters.
import { chmodSync, constants, copyFileSync, lstatSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isSource } from "../core/file-kind.js";
import type { LeftOut } from "../core/left-out.js";
import { folderOf } from "../core/paths.js";
import { SetupError } from "../core/ports/workspace.js";
import { secretsBehindFilter } from "../core/secrets/known.js";
import { hiddenLines, type Lines, linesOf, plainTextFinder, without } from "../core/secrets/plain-text.js";
import { searchableText } from "../core/secrets/scan.js";
import { listed } from "../core/text.js";
import { contentOnDisk } from "../system/credentials.js";
import { contains, realPath, sha256 } from "../system/files.js";
import { clean, filterNames, filtersOf, isConfidential } from "../system/git/filters.js";
import type { Git } from "../system/git/git.js";
import { findLfsContent, LFS, oidIn, storeInLfs } from "../system/git/lfs.js";
import { type ObjectStore, workingGit } from "../system/git/object-store.js";
import { isPresent, setEntries, updateIndex } from "../system/git/working-tree.js";
import type { SecretListener } from "./dependencies.js";
import type { GitRepository } from "./repository.js";
import { mayBeNeeded } from "./submodules.js";

export interface FilteredFiles {
  /** Those whose decoded content must not stay in the store after their use. */
  decoded: string[];
  /**
   * Puts the stored form of each filtered file in an index, and has git leave it alone there. `paths` are all the
   * files of the workspace.
   */
  encode(git: Git, paths: readonly string[]): Promise<{ handled: Set<string>; leftOut: LeftOut[] }>;
}

interface Source {
  objectStore: ObjectStore;
  repository: GitRepository;
  forAgent: boolean;
  onSecrets?: SecretListener;
}

/** Gives the filtered files of a checked-out commit the content that the user's own checkout would have. */
export async function decodeFiles(source: Source, commit: string, hostRoot: string): Promise<FilteredFiles> {
  const { objectStore, repository, forAgent, onSecrets } = source;
  const [files, filters] = await Promise.all([repository.filteredFiles(commit), filtersOf(objectStore)]);
  /** By the hash of what was written. Encrypting the same content again may well give another blob. */
  const blobs = new Map<string, string>();
  const decoded: string[] = [];
  const withheld = new Set<string>();
  const unfetched: string[] = [];
  const secrets: string[] = [];
  /** Of the encrypted files that an agent can read. */
  const hidden = new Map<string, Lines>();

  for (const [path, { filterName, id }] of files) {
    const file = join(hostRoot, path);
    const stored = readFileSync(file);
    blobs.set(sha256(stored), id);
    const filter = filters.get(filterName);
    const oid = filterName === LFS ? oidIn(stored.toString()) : null;
    if (oid) {
      const content = findLfsContent(objectStore, oid, path);
      if (content) copyOver(content, file);
      else if (mayBeNeeded(folderOf(path))) unfetched.push(path);
      blobs.set(oid, id);
    } else if (filter?.smudge) {
      const content = await repository.smudged(filterName, path, id);
      secrets.push(...secretsBehindFilter(path, searchableText(content), searchableText(stored)));
      if (forAgent && isConfidential(filter, path, content, isSource(path))) withheld.add(path);
      else {
        if (forAgent) hidden.set(path, hiddenLines(content, stored));
        decoded.push(path);
        blobs.set(sha256(content), id);
        writeFileSync(file, content);
      }
    }
  }
  if (secrets.length > 0) onSecrets?.(secrets);
  if (unfetched.length > 0)
    throw new SetupError(
      `the checkout lacks the git-lfs content of ${listed(unfetched)}; run \`git lfs fetch --all\``,
      "",
    );

  async function encode(git: Git, paths: readonly string[]): ReturnType<FilteredFiles["encode"]> {
    const mayHaveFilters = filters.size > 0 || paths.some((path) => path.endsWith(".gitattributes"));
    const names = mayHaveFilters ? await namesInWorkspace(objectStore, hostRoot, paths) : new Map<string, string>();
    // To take a file's attribute away does not decrypt it.
    for (const [path, { filterName }] of files) names.set(path, filterName);

    const entries = [];
    const copies = await plainCopies(git, names);
    const exposed = [...copies.keys()];
    const leftOut = exposed.map((path): LeftOut => ({ path, reason: "decrypted" }));
    for (const path of exposed) names.delete(path);
    decoded.push(...exposed);
    for (const [path, name] of names) {
      const file = join(hostRoot, path);
      const filter = filters.get(name);
      if (!isRegularFile(hostRoot, file) || !(filter || name === LFS)) continue;
      const content = readFileSync(file);
      let id = blobs.get(sha256(content));
      if (id === undefined && withheld.has(path)) {
        leftOut.push({ path, reason: "encrypted" });
        id = files.get(path)?.id;
      }
      id ??= filter
        ? await clean(objectStore, filter, path, content)
        : await git.with({ stdin: storeInLfs(objectStore, content) }).text("hash-object", "-w", "--stdin");
      entries.push({ path, id, mode: lstatSync(file).mode & constants.S_IXUSR ? "100755" : "100644" });
    }
    const handled = entries.map(({ path }) => path);
    await setEntries(git, entries);
    // Half a move would be a deletion, so the original stays too.
    const moved = [...copies.values()].flat().filter((path) => !isPresent(join(hostRoot, path)));
    const committed = new Set(exposed.length > 0 ? await repository.files(commit) : []);
    await updateIndex(
      git,
      ["--assume-unchanged"],
      [...handled, ...moved, ...exposed.filter((path) => committed.has(path))],
    );
    return { handled: new Set([...handled, ...exposed]), leftOut };
  }

  /** The files outside a filter to which an agent has moved or copied what it encrypts, each with its originals. */
  async function plainCopies(git: Git, names: ReadonlyMap<string, string>): Promise<Map<string, string[]>> {
    const copies = new Map<string, string[]>();
    if (![...hidden.values()].some(({ size }) => size > 0)) return copies;
    const originsOf = plainTextFinder(hidden);
    for (const path of await git.list("ls-files", "-z", "--modified", "--others", "--exclude-standard")) {
      const file = join(hostRoot, path);
      if (hidden.has(path) || !isRegularFile(hostRoot, file)) continue;
      const before = (await repository.bytes(commit, path)) ?? Buffer.alloc(0);
      const origins = originsOf(without(linesOf(contentOnDisk(file)), linesOf(before)));
      if (origins.some((origin) => names.get(origin) !== names.get(path))) copies.set(path, origins);
    }
    return copies;
  }

  return { decoded, encode };
}

/** Reading attributes runs no filter, so the user's git may look at an agent's files. */
function namesInWorkspace(
  objectStore: ObjectStore,
  hostRoot: string,
  paths: readonly string[],
): Promise<Map<string, string>> {
  const { repository } = objectStore.checkout;
  const env = { GIT_WORK_TREE: hostRoot, GIT_DIR: repository?.gitDir ?? objectStore.gitDir };
  return filterNames(workingGit(objectStore).with({ cwd: hostRoot, env }), paths);
}

/** A link on the way could lead to any file of the user's. */
function isRegularFile(hostRoot: string, file: string): boolean {
  return isPresent(file) && lstatSync(file).isFile() && contains(realPath(hostRoot), realPath(file));
}

function copyOver(source: string, file: string): void {
  const { mode } = lstatSync(file);
  copyFileSync(source, file, constants.COPYFILE_FICLONE);
  chmodSync(file, mode);
}
