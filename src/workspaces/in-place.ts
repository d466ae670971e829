import { existsSync } from "node:fs";
import { join } from "node:path";
import { unique } from "../core/collections.js";
import type { LeftOut } from "../core/left-out.js";
import type { ObjectStore } from "../system/git/object-store.js";
import { snapshotCheckout } from "../system/git/snapshot.js";
import type { Mount } from "../system/process/sandbox/mounts.js";
import type { Stage } from "./stage.js";

/** The user's own files as an agent's workspace. In a sandbox, it cannot write to their git directory. `before` is what was left out at the start. */
export function stageInPlace(objectStore: ObjectStore, before: readonly LeftOut[]): Stage {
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
    async snapshot() {
      const { tree, leftOut } = await snapshotCheckout(objectStore);
      return { tree, leftOut: leftOut.filter(({ path }) => !before.some((file) => file.path === path)) };
    },
  };
}
