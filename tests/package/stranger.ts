// Somebody new to cbc: not root, in an empty folder, with Node, git and a shell, and no compiler.
import { execFile, execFileSync, spawn } from "node:child_process";
import { chmodSync, mkdirSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { promisify } from "node:util";
import { PACKAGE_ROOT } from "../../src/system/installation.js";
import { findProgram } from "../../src/system/process/process.js";
import { scratchFolder } from "../support/project.js";

const NOBODY = 65_534;
const INSTALL_LIMIT_MS = 240_000;
const PROGRAMS = ["git", "git-upload-pack", "sh", "env", "cat", "sed", "uname", "dirname", "basename"];

export const nodeFolder = (major) => join(PACKAGE_ROOT, `.tools/node${major}-programs`);

const run = promisify(execFile);
const isRoot = process.getuid() === 0;
const user = isRoot ? { uid: NOBODY, gid: NOBODY } : {};

/** Makes a file or a folder the stranger's own. */
export function handOver(path) {
  if (isRoot) execFileSync("chown", ["-hR", `${NOBODY}:${NOBODY}`, path]);
  return path;
}

export function strangerWith(major, npmCache) {
  for (const folder of [tmpdir(), dirname(tmpdir())]) chmodSync(folder, 0o711);
  const home = scratchFolder();
  const [programs, node, prefix] = ["programs", "node", "global"].map((name) => join(home, name));
  for (const folder of [programs, node, join(home, "tmp")]) mkdirSync(folder);
  for (const name of PROGRAMS) symlinkSync(findProgram(name, process.env.PATH), join(programs, name));
  // The checkout may lie where no other user can look.
  execFileSync("cp", ["-a", join(nodeFolder(major), "bin"), join(nodeFolder(major), "lib"), node]);
  handOver(home);

  const env = {
    ...globalThis.machine.network,
    NODE_EXTRA_CA_CERTS: process.env.NODE_EXTRA_CA_CERTS,
    PATH: [join(prefix, "bin"), join(node, "bin"), programs].join(delimiter),
    HOME: home,
    TMPDIR: join(home, "tmp"),
    npm_config_prefix: prefix,
    npm_config_cache: npmCache,
    npm_config_prefer_offline: "true",
    npm_config_audit: "false",
    npm_config_update_notifier: "false",
  };
  const npmInstall = (args, cwd) =>
    run("npm", ["install", ...args], { cwd, env, ...user, timeout: INSTALL_LIMIT_MS, killSignal: "SIGKILL" });
  return {
    home,
    /** A download that stalls midway can hang npm, so an install that runs out of time is tried once more. */
    install: (args, cwd = home) =>
      npmInstall(args, cwd).catch((error) => (error.killed ? npmInstall(args, cwd) : Promise.reject(error))),
    /** Rejects, with the output, unless every command succeeds. */
    sh: (script, cwd = home) => run("/bin/sh", ["-ec", script], { cwd, env, ...user }),
    start: (program, args, cwd) => spawn(program, args, { cwd, env, ...user, stdio: ["ignore", "pipe", "ignore"] }),
  };
}
