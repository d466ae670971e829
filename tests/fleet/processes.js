// The processes of a fleet on loopback. This file imports nothing of ours, so that the benchmark can use it too.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const inPackage = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
export const TEMPORAL = inPackage(".tools/fleet-programs/bin/temporal");

const children = new Set();
process.once("exit", () => {
  for (const child of children) child.kill("SIGKILL");
});

/** A child that does not outlive this process. */
function start(program, args, options) {
  const child = spawn(program, args, { stdio: ["ignore", "ignore", "pipe"], ...options });
  children.add(child);
  const ended = once(child, "close").then(([code]) => code);
  const lines = [];
  createInterface(child.stderr).on("line", (line) => lines.push(line));
  const isAlive = () => child.exitCode === null && child.signalCode === null;
  return { pid: child.pid, lines, isAlive, ended, signal: (name) => (child.kill(name), ended) };
}

/** Temporal's development server, with its database in `folder`. */
export async function startTemporal(folder, port) {
  const address = `127.0.0.1:${port}`;
  const options = { env: { HOME: folder } };
  const ask = async (...args) =>
    (await promisify(execFile)(TEMPORAL, [...args, "--address", address, "--output", "json"], options)).stdout;

  async function serve() {
    const flags = ["--headless", "--ip", "127.0.0.1", "--port", `${port}`, "--log-level", "error"];
    const database = ["--db-filename", join(folder, "temporal.db"), "--sqlite-pragma", "synchronous=off"];
    const own = start(TEMPORAL, ["server", "start-dev", ...flags, ...database], options);
    while (!(await ask("operator", "namespace", "describe", "--namespace", "default").catch(() => null))) {
      if (!own.isAlive()) throw new Error(`Temporal did not start:\n${own.lines.join("\n")}`);
      await sleep(250);
    }
    return own;
  }
  let server = await serve();

  return {
    address,
    history: async (id) => JSON.parse(await ask("workflow", "show", "--workflow-id", id)).events,
    /** Kills it, stays down while `meanwhile` runs, and comes back on the same port. */
    async restart(meanwhile, { forgetting = false } = {}) {
      await server.signal("SIGKILL");
      if (forgetting)
        for (const name of readdirSync(folder)) if (name.startsWith("temporal.db")) rmSync(join(folder, name));
      try {
        await meanwhile();
      } finally {
        server = await serve();
      }
    },
    stop: () => server.signal("SIGKILL"),
  };
}

/** `cbc worker` as on a machine of its own, which has the SDK where `doctor` says to put it. */
export async function startWorker(home, config, env) {
  mkdirSync(join(home, "cbc"), { recursive: true });
  symlinkSync(inPackage(".tools/fleet"), join(home, "cbc/temporal"));
  const worker = start(process.execPath, [inPackage("bin/cbc.js"), "worker", "--config", config], {
    cwd: home,
    env: { ...env, HOME: home, CBC_HOME: join(home, "cbc") },
  });
  while (!worker.lines.some((line) => line.includes("working for the fleet"))) {
    if (!worker.isAlive()) throw new Error(`the worker did not start:\n${worker.lines.join("\n")}`);
    await sleep(50);
  }
  return worker;
}
