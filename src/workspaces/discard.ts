import { join } from "node:path";
import { namesInFolder, remove } from "../system/files.js";
import type { ObjectStore } from "../system/git/object-store.js";
import { tryLock } from "../system/locks.js";

/** Lets go of these runs' candidates, and empties the agents' workspaces that nobody is using. */
export async function discardWorkOf({ git }: ObjectStore, pool: string, runIds: readonly string[]): Promise<void> {
  const deletions = await git.text(
    "for-each-ref",
    "--format=delete %(refname)",
    ...runIds.map((id) => `refs/cbc/${id}`),
  );
  if (deletions !== "") await git.with({ stdin: `${deletions}\n` }).text("update-ref", "--stdin");
  for (const name of namesInFolder(pool).filter((own) => /^(author|review)-/.test(own))) {
    const slot = tryLock(join(pool, name));
    for (const part of slot ? ["tree", "index"] : []) remove(join(pool, name, part));
    slot?.release();
  }
}
