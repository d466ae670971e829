// The secrets in a checkout's own files: those that git does not have, or has only in another form.
import { type Dirent, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { isSource } from "../../core/file-kind.js";
import { credentialsOfFile, secretsInEnv } from "../../core/secrets/known.js";
import { isCertain, isEnvFile, isFixture, searchableText } from "../../core/secrets/scan.js";
import type { Checkout, UserRepository } from "../../system/git/checkout.js";
import { indexEntry, isEmptyBlob } from "../../system/git/working-tree.js";

const INSTALLED_OR_BUILT =
  /^(\.git|node_modules|bower_components|site-packages|vendor|target|dist|build|coverage|__pycache__|\.(yarn|tox|next|nuxt|gradle|terraform|\w*cache))$/;
const VARIABLE_LINE = /^(?:export )?[A-Z][A-Z\d_]*=.*/gm;
// Every command that opens a project pays for this search.
const MAX_FOLDERS = 2000;
const MAX_FILES = 1000;
const MAX_FILE_BYTES = 2 ** 18;
const MAX_TOTAL_CHARS = 2 ** 20;

export async function secretsInCheckout({ root, repository }: Checkout): Promise<string[]> {
  const files = filesBelow(root);
  const published = repository ? await storedAsTheyAre(repository, root, files) : new Set<string>();
  const envFiles = files.filter((path) => path.includes(".env") && isEnvFile(path));
  const others = files.filter((path) => !published.has(path)).slice(0, MAX_FILES);

  const secrets: string[][] = [];
  let charsLeft = MAX_TOTAL_CHARS;
  for (const path of new Set([...envFiles, ...others.filter((other) => !isFixture(other))])) {
    if (charsLeft <= 0) break;
    const text = textOf(join(root, path));
    charsLeft -= text.length;
    const variables = isEnvFile(path) ? text : isSource(path) ? "" : (text.match(VARIABLE_LINE)?.join("\n") ?? "");
    secrets.push(
      credentialsOfFile(path, text).filter((value) => isCertain(value, path)),
      secretsInEnv(variables),
    );
  }
  return secrets.flat();
}

/** The tracked files, without those that a filter may encrypt, an index flag hides, or git has no content of. */
async function storedAsTheyAre(
  { git, commonDir }: UserRepository,
  root: string,
  files: readonly string[],
): Promise<Set<string>> {
  const attributes = files.filter((path) => path.endsWith(".gitattributes")).map((path) => join(root, path));
  const hasFilters = [...attributes, join(commonDir, "info/attributes")].some((file) =>
    textOf(file).includes("filter="),
  );
  const rows = await git
    .with({ env: { GIT_LITERAL_PATHSPECS: "0" } })
    .list("ls-files", "-z", "-v", "--stage", ...(hasFilters ? [":(attr:!filter)"] : ["--recurse-submodules"]));
  const stored = rows.map(indexEntry).filter(({ id, isFlagged }) => !isFlagged && !isEmptyBlob(id));
  return new Set(stored.map(({ path }) => path));
}

/** The nearest folders first, so that a huge tree costs no more than a large one. */
function filesBelow(root: string): string[] {
  const folders = [""];
  const files: string[] = [];
  for (const folder of folders) {
    const entries = entriesOf(join(root, folder));
    if (folder !== "" && entries.some(({ name }) => name === "pyvenv.cfg")) continue;
    for (const entry of entries) {
      const path = folder + entry.name;
      if (!entry.isDirectory()) files.push(path);
      else if (folders.length < MAX_FOLDERS && !INSTALLED_OR_BUILT.test(entry.name)) folders.push(`${path}/`);
    }
  }
  return files;
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return []; // What we cannot read, no check can.
  }
}

function textOf(file: string): string {
  try {
    // A password manager may serve the file through a pipe.
    const stats = statSync(file);
    return stats.isFile() && stats.size <= MAX_FILE_BYTES ? searchableText(readFileSync(file)) : "";
  } catch {
    return "";
  }
}
