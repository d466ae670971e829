import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sum } from "../core/collections.js";
import type { Command, Exit, Workspace } from "../core/ports/workspace.js";
import { readUntrusted, sha256 } from "../system/files.js";
import { HELPERS } from "../system/installation.js";
import { withLock } from "../system/locks.js";

export interface Host extends Pick<Workspace, "root" | "scratch" | "run"> {
  hasNetwork: boolean;
  /** Where every process of this store waits for an outside service. */
  turns: string;
}

const NO_NETWORK = ". An isolated check reaches an outside service only if the operator's config has `network: true`";
/** A service may use its time limit to start, to answer once more, and to stop. */
const WAITS_PER_SERVICE = 3;
const MAX_TIMER_MS = 2 ** 31 - 1;

/** Runs a command between the start and the stop of its services. Waiting for them takes none of its time. */
export async function runWithServices({ services: needs, ...command }: Command, host: Host): Promise<Exit> {
  const { list = [], env: serviceEnv } = needs ?? {};
  if (list.length === 0) return host.run(command);

  const folder = mkdtempSync(join(host.scratch, "services-"));
  const [planFile, stateFile] = [join(folder, "plan.json"), join(folder, "state")];
  const plan = {
    services: list,
    serviceEnv,
    root: host.root,
    argv: command.argv,
    env: command.env ?? {},
    timeoutMs: Math.min(command.timeoutMs, MAX_TIMER_MS),
    whyUnreachable: host.hasNetwork ? "" : NO_NETWORK,
    stateFile,
  };
  writeFileSync(planFile, JSON.stringify(plan));

  const run = (): Promise<Exit> =>
    host.run({
      ...command,
      argv: [process.execPath, join(HELPERS, "node/services.cjs"), planFile],
      env: {},
      reads: [HELPERS, ...(command.reads ?? [])],
      timeoutMs: command.timeoutMs + sum(list.map(({ ready_seconds }) => ready_seconds)) * WAITS_PER_SERVICE * 1000,
    });
  // Always in one order, so that no two checks wait for each other.
  const queues = list.flatMap(({ name, start }) => (start === null ? [join(host.turns, sha256(name))] : [])).sort();
  const inQueues = ([first, ...rest]: readonly string[]): Promise<Exit> =>
    first === undefined ? run() : withLock(first, command.signal, () => inQueues(rest));
  const exit = await inQueues(queues);

  const state = readUntrusted(stateFile);
  if (exit.ending !== "exited" || state === "exited") return exit;
  return { ...exit, code: null, ending: state === "stopped" ? "stopped" : "not_started" };
}
