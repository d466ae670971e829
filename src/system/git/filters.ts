// The user's clean and smudge filters, such as git-crypt. They run in the user's checkout, as git runs them, and never
// in a workspace: a filter's command may name a script there, which an agent could have rewritten.
import { join } from "node:path";
import { SetupError } from "../../core/ports/workspace.js";
import { firstLine } from "../../core/text.js";
import { credentialsInFile } from "../credentials.js";
import { sha256, writeAtomically } from "../files.js";
import { type Git, GitError } from "./git.js";
import { LFS } from "./lfs.js";
import { type ObjectStore, withOwnIndex, workingGit } from "./object-store.js";

export interface Filter {
  name: string;
  smudge: boolean;
  clean: boolean;
}

export type Filters = ReadonlyMap<string, Filter>;

const configured = new WeakMap<ObjectStore, Promise<Filters>>();

/** Those that the user's config defines, by name. We handle git-lfs ourselves, so it is not among them. */
export function filtersOf(objectStore: ObjectStore): Promise<Filters> {
  const filters = configured.get(objectStore) ?? readFilters(objectStore);
  configured.set(objectStore, filters);
  return filters;
}

async function readFilters({ checkout: { repository } }: ObjectStore): Promise<Filters> {
  const rows = await repository?.git.maybe("config", "-z", "--get-regexp", "^filter\\..+\\.(smudge|clean|process)$");
  const filters = new Map<string, Filter>();
  for (const row of rows?.split("\0") ?? []) {
    const [, name = LFS, side] = /^filter\.(.+)\.(\w+)\n./.exec(row) ?? [];
    const { smudge = false, clean = false } = filters.get(name) ?? {};
    filters.set(name, { name, smudge: smudge || side !== "clean", clean: clean || side !== "smudge" });
  }
  filters.delete(LFS);
  return filters;
}

/** Unless a filter is required, git passes over its failure, and takes the content as it is. */
export function withRequiredFilters(git: Git, filters: Filters, side: "smudge" | "clean"): Git {
  const required = [...filters.values()].filter((filter) => filter[side]);
  return git.with({ config: required.map(({ name }) => `filter.${name}.required=true`) });
}

/** The name of the filter of each of these paths that has one, by a commit's attributes and the user's own. */
export function filterNamesIn(
  objectStore: ObjectStore,
  commit: string,
  paths: readonly string[],
): Promise<Map<string, string>> {
  return withOwnIndex(objectStore, workingGit(objectStore), async (git) => {
    await git.text("read-tree", commit);
    return filterNames(git, paths, "--cached");
  });
}

/** The same, by the attributes in git's working tree. */
export async function filterNames(
  git: Git,
  paths: readonly string[],
  ...flags: string[]
): Promise<Map<string, string>> {
  const stdin = paths.map((path) => `${path}\0`).join("");
  const fields = await git.with({ stdin }).list("check-attr", ...flags, "-z", "--stdin", "filter");
  const names = new Map<string, string>();
  for (let at = 0; at < fields.length; at += 3) {
    const [path = "", , name = ""] = fields.slice(at, at + 3);
    if (!["unspecified", "unset", "set"].includes(name)) names.set(path, name);
  }
  return names;
}

/** A blob as a checkout would have it. */
export function smudge(objectStore: ObjectStore, filter: Filter, path: string, id: string): Promise<Buffer> {
  return runFilter(objectStore, filter, "smudge", path, (git) =>
    git.bytes("cat-file", "--filters", `--path=${path}`, id),
  );
}

/** Stores content as `git add` would, and gives its blob. */
export function clean(
  objectStore: ObjectStore,
  filter: Filter,
  path: string,
  content: string | Buffer,
): Promise<string> {
  return runFilter(objectStore, filter, "clean", path, (git) =>
    git.with({ stdin: content }).text("hash-object", "-w", `--path=${path}`, "--stdin"),
  );
}

async function runFilter<T>(
  objectStore: ObjectStore,
  filter: Filter,
  side: "smudge" | "clean",
  path: string,
  run: (git: Git) => Promise<T>,
): Promise<T> {
  // The checkout may be on a branch whose attributes do not name this path.
  const attributes = join(objectStore.gitDir, "info", `filter-${sha256(filter.name)}`);
  writeAtomically(attributes, `* filter=${filter.name}\n`);
  const git = withRequiredFilters(workingGit(objectStore), new Map([[filter.name, filter]]), side);
  try {
    return await run(git.with({ config: [`core.attributesFile=${attributes}`] }));
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    const problem = `git's ${side} filter "${filter.name}" failed on ${path}: ${firstLine(error.stderr)}`;
    throw new SetupError(`${problem}; make it work in your checkout`, "");
  }
}

/** Whether the decoded content of a filtered file must stay out of an agent's sight, and out of the ledger. */
export function isConfidential({ name }: Filter, path: string, content: Buffer, isCode: boolean): boolean {
  const encrypts = /crypt|secret|sops|gpg|vault|(^|[^a-z])age/i.test(name);
  return (encrypts && !isCode) || credentialsInFile(path, content).length > 0;
}
