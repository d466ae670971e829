import { chmodSync, constants, copyFileSync, lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { folderOf } from "../core/paths.js";
import { SetupError } from "../core/ports/workspace.js";
import { listed } from "../core/text.js";
import { isFile, readUntrusted, sha256 } from "../system/files.js";
import type { Checkout } from "../system/git/checkout.js";
import type { Git } from "../system/git/git.js";
import { mayBeNeeded } from "./submodules.js";

const POINTER = /^version https:\/\/git-lfs\.github\.com\/spec\/v1\r?\n(?:.*\n)*?oid sha256:([0-9a-f]{64})\r?\n/;
const MAX_POINTER_BYTES = 1024;

/**
 * Replaces git-lfs pointers with the content that the user has fetched; git-lfs itself is not needed. Resolves to a
 * function that lists the files which still have that content.
 */
export async function fillLargeFiles(checkout: Checkout, git: Git, hostRoot: string): Promise<() => string[]> {
  const marked = await git.with({ env: { GIT_LITERAL_PATHSPECS: "0" } }).list("ls-files", "-z", ":(attr:filter=lfs)");
  const filled = new Map<string, string>();
  const missing: string[] = [];
  for (const path of marked) {
    const file = join(hostRoot, path);
    const oid = POINTER.exec(readUntrusted(file, MAX_POINTER_BYTES))?.[1];
    if (oid === undefined) continue;
    const stored = join(checkout.repository?.commonDir ?? "", "lfs/objects", oid.slice(0, 2), oid.slice(2, 4), oid);
    const source = isFile(stored) ? stored : [join(checkout.root, path)].find((theirs) => holds(theirs, oid));
    if (source) {
      const { mode } = lstatSync(file);
      copyFileSync(source, file, constants.COPYFILE_FICLONE);
      chmodSync(file, mode);
      filled.set(path, oid);
    } else if (mayBeNeeded(folderOf(path))) missing.push(path);
  }
  if (missing.length > 0)
    throw new SetupError(
      `the checkout lacks the git-lfs content of ${listed(missing)}; run \`git lfs fetch --all\``,
      "",
    );
  return () => [...filled].filter(([path, oid]) => holds(join(hostRoot, path), oid)).map(([path]) => path);
}

function holds(file: string, oid: string): boolean {
  return isFile(file) && lstatSync(file).isFile() && sha256(readFileSync(file)) === oid;
}
