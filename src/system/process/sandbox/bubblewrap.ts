// The sandbox on Linux.
import { existsSync, lstatSync, readlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Exit } from "../../../core/ports/workspace.js";
import { isFolder, readIfPresent, realPath } from "../../files.js";
import { type Launch, runProcess } from "../process.js";
import { type Mount, ordered, type SandboxOptions, SYSTEM_FOLDERS } from "./mounts.js";

/** When we run as root, the sandbox's user owns these. */
const ROOT_SECRETS = ["/etc/shadow", "/etc/shadow-", "/etc/gshadow", "/etc/gshadow-", "/etc/ssh", "/etc/ssl/private"];
const UNPRIVILEGED_ID = "1000";

export async function runInBubblewrap(program: string, options: SandboxOptions, launch: Launch): Promise<Exit> {
  let status = "";
  const exit = await runProcess({
    ...launch,
    argv: [
      program,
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

/** All but that of cgroups. Inside one, /sys shows no limits for the process, and a JVM that asks for its own throws. */
function namespaces(network: boolean): string[] {
  return [
    ...["user", "ipc", "pid", "uts", ...(network ? [] : ["net"])].map((name) => `--unshare-${name}`),
    "--die-with-parent",
    "--new-session",
    "--cap-drop",
    "ALL",
  ];
}

function systemMounts(): string[] {
  const programs = SYSTEM_FOLDERS.linux
    .filter(existsSync)
    .flatMap((path) =>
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
