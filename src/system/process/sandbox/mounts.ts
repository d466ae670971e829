// What a sandboxed command may see.
import { existsSync } from "node:fs";
import { unique } from "../../../core/collections.js";
import { contains, realPath } from "../../files.js";

export type Mount =
  /** Writes to an `overlay` are seen by the command, and then vanish. */
  | { kind: "read" | "write" | "overlay"; from: string; at: string }
  /** An empty folder in place of whatever is there. */
  | { kind: "blank"; at: string };

export interface SandboxOptions {
  mounts: readonly Mount[];
  network: boolean;
  /** A folder, out of the command's reach, for files that the sandbox needs. */
  privateFolder: string;
}

export const SYSTEM_FOLDERS: Record<"linux" | "darwin", readonly string[]> = {
  linux: ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/opt", "/nix", "/snap", "/sys"],
  darwin: [
    ...["/usr", "/bin", "/sbin", "/opt", "/nix", "/System", "/Library", "/Applications"],
    ...["/private/etc", "/private/var/db", "/private/var/select", "/private/var/run/resolv.conf"],
  ],
};

/** Read-only mounts that show these paths, and what they link to, each once. */
export function readable(paths: readonly string[]): Mount[] {
  const outside = unique(paths.filter(existsSync).flatMap((path) => [path, realPath(path)])).filter(
    (path) => !isSystemPath(path),
  );
  return outside
    .filter((path) => !outside.some((other) => other !== path && contains(other, path)))
    .map((path) => ({ kind: "read", from: path, at: path }));
}

export function isSystemPath(path: string): boolean {
  return SYSTEM_FOLDERS[process.platform === "darwin" ? "darwin" : "linux"].some((folder) => contains(folder, path));
}

/** A mount hides what earlier ones put below it, so outer folders go first. */
export function ordered(mounts: readonly Mount[]): Mount[] {
  return mounts.toSorted((a, b) => a.at.split("/").length - b.at.split("/").length);
}
