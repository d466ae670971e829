import { existsSync } from "node:fs";
import { join } from "node:path";
import { unique } from "../core/collections.js";
import { type ObjectStore, snapshotCheckout } from "../system/git/object-store.js";
import type { Mount } from "../system/process/sandbox.js";
import type { Stage } from "./stage.js";

/** The user's own files as an agent's workspace. In a sandbox, it cannot write to their git directory. */
export function stageInPlace(objectStore: ObjectStore): Stage {
  const { root, repository } = objectStore.checkout;
  const gitPaths = unique([
    join(root, ".git"),
    ...(repository ? [repository.commonDir, ...repository.objectFolders] : []),
  ]);
  const files: Mount = { kind: "write", from: root, at: root };
  return {
    hostRoot: root,
    root,
    mounts: [files, ...gitPaths.filter(existsSync).map((path): Mount => ({ kind: "read", from: path, at: path }))],
    snapshot: () => snapshotCheckout(objectStore),
  };
}
