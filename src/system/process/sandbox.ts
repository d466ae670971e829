import { existsSync, lstatSync, readlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { unique } from "../../core/collections.js";
import type { Exit } from "../../core/ports/workspace.js";
import { firstLine } from "../../core/text.js";
import { contains, isFolder, readIfPresent, realPath } from "../files.js";
import { HELPERS } from "../installation.js";
import { findProgram, type Launch, runProcess } from "./process.js";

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

export interface Sandbox {
  program: string;
  hasOverlays: boolean;
}

const SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/opt", "/nix", "/snap", "/sys"];
/** When we run as root, the sandbox's user owns these. */
const ROOT_SECRETS = ["/etc/shadow", "/etc/shadow-", "/etc/gshadow", "/etc/gshadow-", "/etc/ssh", "/etc/ssl/private"];
const UNPRIVILEGED_ID = "1000";
const PROBE_TIMEOUT_MS = 20_000;

/** Bubblewrap, if it really starts here; else why not. */
export async function findSandbox(path: string | undefined): Promise<Sandbox | { unavailable: string }> {
  const program = process.platform === "linux" ? findProgram("bwrap", path) : null;
  if (!program)
    return { unavailable: process.platform === "linux" ? "bubblewrap is not installed" : "bubblewrap needs Linux" };
  const probe = (...more: string[]): Promise<Exit> =>
    runProcess({
      argv: [program, ...namespaces(false), ...systemMounts(), ...more, "/bin/sh", "-c", ":"],
      cwd: tmpdir(),
      env: {},
      timeoutMs: PROBE_TIMEOUT_MS,
      isContained: true,
    });
  if ((await probe("--overlay-src", HELPERS, "--tmp-overlay", "/probe")).code === 0)
    return { program, hasOverlays: true };
  const plain = await probe();
  return plain.code === 0 ? { program, hasOverlays: false } : { unavailable: firstLine(plain.output) };
}

/** Runs a command that sees the system's programs and the given mounts, and nothing else. */
export async function runSandboxed(sandbox: Sandbox, options: SandboxOptions, launch: Launch): Promise<Exit> {
  let status = "";
  const exit = await runProcess({
    ...launch,
    argv: [
      sandbox.program,
      ...namespaces(options.network),
      ...systemMounts(),
      ...(process.getuid?.() === 0 ? asOrdinaryUser(options.privateFolder, launch.env.HOME ?? "/") : []),
      ...ordered(options.mounts).flatMap(mountArguments),
      ...["--chdir", launch.cwd, "--json-status-fd", "3", "--"],
      ...launch.argv,
    ],
    cwd: options.privateFolder,
    isContained: true,
    onStatus: (text) => {
      status += text;
    },
  });
  // Bubblewrap exits 1 for its own failures too. Only a command that ran gets an exit code on the status descriptor.
  return exit.ending === "exited" && !status.includes('"exit-code"')
    ? { ...exit, code: null, ending: "not_started" }
    : exit;
}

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
  return SYSTEM.some((folder) => contains(folder, path));
}

function namespaces(network: boolean): string[] {
  return [
    "--unshare-all",
    "--unshare-user",
    ...(network ? ["--share-net"] : []),
    "--die-with-parent",
    "--new-session",
    "--cap-drop",
    "ALL",
  ];
}

function systemMounts(): string[] {
  const programs = SYSTEM.filter(existsSync).flatMap((path) =>
    lstatSync(path).isSymbolicLink() ? ["--symlink", readlinkSync(path), path] : ["--ro-bind", path, path],
  );
  // With systemd, this file is a link into /run.
  const resolver = realPath("/etc/resolv.conf");
  return [
    ...programs,
    "--dev",
    "/dev",
    "--proc",
    "/proc",
    "--tmpfs",
    "/tmp",
    "--dir",
    "/var/tmp",
    "--ro-bind-try",
    resolver,
    resolver,
  ];
}

/** Databases and nested sandboxes refuse a root that has no privileges, and want their user to have a name. */
function asOrdinaryUser(folder: string, home: string): string[] {
  const passwd = join(folder, "passwd");
  writeFileSync(
    passwd,
    `cbc:x:${UNPRIVILEGED_ID}:${UNPRIVILEGED_ID}::${home}:/bin/sh\n${readIfPresent("/etc/passwd") ?? ""}`,
  );
  const hidden = ROOT_SECRETS.filter(existsSync).flatMap((path) =>
    isFolder(path) ? ["--tmpfs", path] : ["--ro-bind", "/dev/null", path],
  );
  return ["--uid", UNPRIVILEGED_ID, "--gid", UNPRIVILEGED_ID, "--ro-bind", passwd, "/etc/passwd", ...hidden];
}

/** A mount hides what earlier ones put below it, so outer folders go first. */
function ordered(mounts: readonly Mount[]): Mount[] {
  return mounts.toSorted((a, b) => a.at.split("/").length - b.at.split("/").length);
}

function mountArguments(mount: Mount): string[] {
  switch (mount.kind) {
    case "read":
      return ["--ro-bind", mount.from, mount.at];
    case "write":
      return ["--bind", mount.from, mount.at];
    case "overlay":
      return ["--overlay-src", mount.from, "--tmp-overlay", mount.at];
    case "blank":
      return ["--tmpfs", mount.at];
  }
}
