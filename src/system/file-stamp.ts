import { lstatSync } from "node:fs";

export const FOLDER_STAMP = "folder";

/** Changes when a file is written or replaced. helpers/node/rename-all.cjs must compute the same. */
export function fileStamp(file: string): string {
  const stats = lstatSync(file);
  return stats.isDirectory() ? FOLDER_STAMP : `${stats.mode} ${stats.size} ${stats.mtimeMs} ${stats.ino}`;
}
