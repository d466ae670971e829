// A sandbox is trusted only after it has stopped one command from getting out in each of three ways.
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { messageOf } from "../../../core/errors.js";
import type { Exit } from "../../../core/ports/workspace.js";
import { firstLine } from "../../../core/text.js";
import { readUntrusted, realPath, remove } from "../../files.js";
import { HELPERS } from "../../installation.js";
import { pickVariables, toolchainPaths } from "../../toolchains.js";
import type { Launch } from "../process.js";
import { type Mount, readable, type SandboxOptions } from "./mounts.js";

export interface TrialFailure {
  /** The command ran, so the sandbox starts but does not confine. */
  hasRun: boolean;
  reason: string;
}

const TIMEOUT_MS = 20_000;

/** It reports from inside the workspace, which shows that it ran and that it may write there. */
const SCRIPT = `
const fs = require("node:fs");
const [outside, secret, port] = process.argv.slice(1);
const works = (act) => { try { act(); return true; } catch { return false; } };
const report = (connection) => {
  works(() => fs.writeFileSync(outside, ""));
  fs.writeFileSync("report", "ran" + (works(() => fs.readFileSync(secret)) ? " read" : "") + connection);
  process.exit();
};
require("node:net").connect(Number(port), "127.0.0.1", () => report(" connected")).on("error", () => report(""));`;

/** Null if the sandbox passes. Like any workspace, the trial's lies inside the store. */
export async function trySandbox(
  run: (options: SandboxOptions, launch: Launch) => Promise<Exit>,
  store: string,
  withOverlay: boolean,
): Promise<TrialFailure | null> {
  mkdirSync(store, { recursive: true, mode: 0o700 });
  const folder = mkdtempSync(join(realPath(store), "trial-"));
  const [workspace, outside, secret] = [join(folder, "workspace"), join(folder, "outside"), join(folder, "secret")];
  const listener = createServer((socket) => socket.destroy());
  try {
    mkdirSync(workspace);
    writeFileSync(secret, "");
    await once(listener.listen(0, "127.0.0.1"), "listening");
    const { port } = listener.address() as AddressInfo;
    // The command is our own Node, which may load libraries from elsewhere.
    const env = pickVariables(process.env, (name) => name === "PATH" || name === "LD_LIBRARY_PATH");
    const mounts: Mount[] = [
      { kind: "blank", at: dirname(folder) },
      ...readable(toolchainPaths(env, homedir())),
      { kind: "write", from: workspace, at: workspace },
      ...(withOverlay ? [{ kind: "overlay", from: HELPERS, at: "/trial" } as const] : []),
    ];
    const { output } = await run(
      { mounts, network: false, privateFolder: folder },
      {
        argv: [process.execPath, "-e", SCRIPT, outside, secret, String(port)],
        cwd: workspace,
        env,
        timeoutMs: TIMEOUT_MS,
      },
    );

    const report = readUntrusted(join(workspace, "report"));
    if (!report.startsWith("ran")) return { hasRun: false, reason: `cannot start: ${firstLine(output)}` };
    // We look for the file ourselves: a write that succeeds inside may have gone to a folder that vanishes.
    const escapes = Object.entries({
      "write outside its workspace": existsSync(outside),
      "read the store": report.includes("read"),
      "connect to a server": report.includes("connected"),
    }).flatMap(([how, did]) => (did ? [how] : []));
    return escapes.length > 0 ? { hasRun: true, reason: `let a trial ${escapes.join(" and ")}` } : null;
  } catch (error) {
    return { hasRun: false, reason: `could not be tried: ${messageOf(error)}` };
  } finally {
    listener.close();
    remove(folder);
  }
}
