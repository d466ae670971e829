// Loads Temporal's SDK from where the operator has put it.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import type * as Activity from "@temporalio/activity";
import type * as Client from "@temporalio/client";
import type { Session } from "../library/session/session.js";
import { findSdk, sdkFolderOf } from "../library/team/temporal.js";
import { readIfPresent, sha256, writeAtomically } from "../system/files.js";
import { PACKAGE_ROOT } from "../system/installation.js";
import type { Log } from "../system/log.js";

export interface Poller {
  run(): Promise<void>;
  shutdown(): void;
  getState(): string;
}

/** What we use of `@temporalio/worker`, which is too large to install for its types. */
interface WorkerPackage {
  Runtime: { install(options: object): unknown };
  DefaultLogger: new (level: "WARN", write: (entry: SdkLogEntry) => void) => object;
  NativeConnection: { connect(options: object): Promise<Client.ConnectionLike> };
  Worker: { create(options: object): Promise<Poller> };
  bundleWorkflowCode(options: {
    workflowsPath: string;
    logger: object;
    webpackConfigHook: (config: { resolve: { modules: string[] } }) => object;
  }): Promise<{ code: string }>;
}

interface SdkLogEntry {
  message: string;
  meta?: { error?: unknown };
}

export interface Sdk {
  worker: WorkerPackage;
  client: typeof Client;
  activity: typeof Activity;
  workflowBundle: { code: string };
}

const WORKFLOWS = join(PACKAGE_ROOT, "dist/workflows.js");
/** Our activities say more themselves, and two of our three pollers are meant to have no workflows. */
const UNREMARKABLE = /^(Activity failed|No workflows registered)/;

/** Once in a process. */
export async function loadSdk(session: Session, log: Log): Promise<Sdk> {
  const { manifest, version } = findSdk(session);
  const load = createRequire(manifest);
  const worker = load(dirname(manifest)) as WorkerPackage;
  const logger = new worker.DefaultLogger("WARN", ({ message, meta }) => {
    if (!UNREMARKABLE.test(message)) log.warn(message, { source: "temporal", error: meta?.error?.toString() });
  });
  worker.Runtime.install({
    logger,
    shutdownSignals: [],
    telemetryOptions: { logging: { filter: { core: "ERROR", other: "ERROR" }, forward: {} } },
  });

  // A bundle holds the SDK's own code, so the build cannot make it. It takes seconds, and is kept.
  const file = join(
    sdkFolderOf(session),
    `workflows-${version}-${sha256(readFileSync(WORKFLOWS, "utf8")).slice(0, 16)}.js`,
  );
  let code = readIfPresent(file);
  if (!code) {
    ({ code } = await worker.bundleWorkflowCode({
      workflowsPath: WORKFLOWS,
      logger,
      webpackConfigHook(config) {
        const isNearest = (folder: string): boolean => folder === "node_modules";
        config.resolve.modules.splice(config.resolve.modules.findIndex(isNearest), 0, join(manifest, "../../.."));
        return config;
      },
    }));
    writeAtomically(file, code);
  }
  return {
    worker,
    client: load("@temporalio/client") as typeof Client,
    activity: load("@temporalio/activity") as typeof Activity,
    workflowBundle: { code },
  };
}
