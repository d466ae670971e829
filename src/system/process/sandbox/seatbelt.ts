// The sandbox on macOS. Only there is this file loaded.
import { existsSync, mkdirSync, mkdtempSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import type { Exit } from "../../../core/ports/workspace.js";
import { contains, realPath, remove } from "../../files.js";
import { type Launch, runProcess } from "../process.js";
import { type Mount, ordered, type SandboxOptions } from "./mounts.js";
import { listeningPortsIn, seatbeltProfile } from "./seatbelt-profile.js";

const NETSTAT_TIMEOUT_MS = 10_000;

/** Seatbelt has no mounts. So each must be at its own path, and the command gets a new home and temporary folder. */
export async function runInSeatbelt(program: string, options: SandboxOptions, launch: Launch): Promise<Exit> {
  const { mounts, network } = options;
  // The path must be short enough for a socket.
  const own = mkdtempSync(join(realPath(tmpdir()), "cbc-"));
  const [HOME, TMPDIR] = [join(own, "home"), join(own, "tmp")];
  try {
    for (const folder of [HOME, TMPDIR]) mkdirSync(folder);
    if (launch.env.HOME) linkIntoHome(mounts, launch.env.HOME, HOME);
    const profile = seatbeltProfile(
      [...mounts, { kind: "write", from: own, at: own }],
      network ? "open" : { closedPorts: await listeningPorts() },
    );
    // Seatbelt does not take the address that Java uses for 127.0.0.1 to be this machine's.
    const JAVA_TOOL_OPTIONS = `-Djava.net.preferIPv4Stack=true ${launch.env.JAVA_TOOL_OPTIONS ?? ""}`.trim();
    const exit = await runProcess({
      ...launch,
      argv: [program, "-p", profile, ...launch.argv],
      env: { ...launch.env, HOME, TMPDIR, ...(!network && { JAVA_TOOL_OPTIONS }) },
    });
    const hasNotStarted = exit.code !== 0 && exit.output.startsWith("sandbox-exec: ");
    return hasNotStarted && exit.ending === "exited" ? { ...exit, code: null, ending: "not_started" } : exit;
  } finally {
    remove(own);
  }
}

/** Tools stop at a file in their home that they may not read. In the new one, they find only what they may. */
function linkIntoHome(mounts: readonly Mount[], theirs: string, ours: string): void {
  for (const { kind, at } of ordered(mounts)) {
    const home = [theirs, realPath(theirs)].find((folder) => contains(folder, at));
    if (kind === "blank" || home === undefined) continue;
    const link = join(ours, relative(home, at));
    // It may lie below an earlier link, and nothing must be made in the real folder.
    if (existsSync(link) || !contains(ours, realPath(link))) continue;
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(at, link);
  }
}

async function listeningPorts(): Promise<number[] | "all"> {
  const lines: string[] = [];
  const { code } = await runProcess({
    argv: ["netstat", "-an"],
    cwd: "/",
    env: { PATH: "/usr/sbin:/usr/bin:/bin" },
    timeoutMs: NETSTAT_TIMEOUT_MS,
    isContained: true,
    onLine: (line) => lines.push(line),
  });
  return code === 0 ? listeningPortsIn(lines) : "all";
}
