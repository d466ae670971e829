// The connection to Temporal, and the few things that a worker asks of it.
import type { Client, ConnectionLike, WorkflowStartOptions } from "@temporalio/client";
import type { TemporalConfig } from "../config/temporal-config.js";
import { readText } from "../config/text-file.js";
import { messageOf, UsageError } from "../core/errors.js";
import { firstLine } from "../core/text.js";
import type { Session } from "../library/session/session.js";
import type { Settings } from "./protocol.js";
import type { Sdk } from "./sdk.js";

/** How long a workflow may be stuck with a worker that has frozen. */
const MAX_WORKFLOW_TASK_MS = 10_000;

export async function connect(
  { worker }: Pick<Sdk, "worker">,
  config: TemporalConfig,
  variables: Session["variables"],
): Promise<ConnectionLike> {
  const { address, namespace } = config;
  const options = connectionOptions(config, variables);
  let connection: ConnectionLike | undefined;
  try {
    connection = await worker.NativeConnection.connect(options);
    await connection.workflowService.describeNamespace({ namespace });
    return connection;
  } catch (error) {
    await connection?.close();
    throw new UsageError(
      `Temporal's namespace ${namespace} at ${address} cannot be reached: ${firstLine(messageOf(error), 300)}`,
      "Check `temporal.address`, `temporal.namespace` and `temporal.tls` in your config, and TEMPORAL_API_KEY.",
    );
  }
}

/** The variables are those of Temporal's own tools. A credential never travels in the clear. */
export function connectionOptions(
  { address, namespace, tls }: TemporalConfig,
  variables: Session["variables"],
): object {
  const pem = (name: string): Buffer | undefined => {
    const file = variables[name];
    return file ? Buffer.from(readText(file, `file in ${name}`)) : undefined;
  };
  const apiKey = variables.TEMPORAL_API_KEY || undefined;
  const crt = pem("TEMPORAL_TLS_CLIENT_CERT_PATH");
  const key = pem("TEMPORAL_TLS_CLIENT_KEY_PATH");
  const serverRootCACertificate = pem("TEMPORAL_TLS_SERVER_CA_CERT_PATH");
  if (!crt !== !key)
    throw new UsageError(
      "a client certificate needs its key, and a key its certificate",
      "Set both TEMPORAL_TLS_CLIENT_CERT_PATH and TEMPORAL_TLS_CLIENT_KEY_PATH, or neither.",
    );
  const isSecure = tls || Boolean(apiKey ?? crt ?? serverRootCACertificate);
  return {
    address,
    apiKey,
    metadata: { "temporal-namespace": namespace },
    tls: isSecure && { serverRootCACertificate, clientCertPair: crt && { crt, key } },
  };
}

/** Each call is safe to repeat. */
export class Workflows {
  private readonly client: Client;
  private readonly sdk: Sdk["client"];
  private readonly settings: Settings;

  constructor(sdk: Sdk["client"], connection: ConnectionLike, namespace: string, settings: Settings) {
    this.client = new sdk.Client({ connection, namespace });
    this.sdk = sdk;
    this.settings = settings;
  }

  async ensureDispatcher(): Promise<void> {
    await this.client.workflow.start("dispatcher", this.starting("dispatcher", this.settings));
  }

  /** Adds nothing to the history of a workflow that is there. */
  async ensure(taskId: string): Promise<void> {
    await this.client.workflow.start("task", this.starting(`task/${taskId}`, taskId, this.settings));
  }

  /** Starts the task's workflow, or ends its wait. */
  async wake(taskId: string): Promise<void> {
    const start = this.starting(`task/${taskId}`, taskId, this.settings);
    await this.client.workflow.signalWithStart("task", { ...start, signal: "ready", signalArgs: [] });
  }

  /** False if the task has no open workflow, or with `runId`, if it has another. */
  async signal(taskId: string, name: string, payload: unknown, runId?: string): Promise<boolean> {
    try {
      await this.client.workflow.getHandle(this.idOf(`task/${taskId}`), runId).signal(name, payload);
      return true;
    } catch (error) {
      if (error instanceof this.sdk.WorkflowNotFoundError) return false;
      throw error;
    }
  }

  private idOf(name: string): string {
    return `${this.settings.taskQueue}/${name}`;
  }

  private starting(name: string, ...args: unknown[]): WorkflowStartOptions {
    const { taskQueue, heartbeatMs } = this.settings;
    return {
      workflowId: this.idOf(name),
      taskQueue,
      args,
      workflowIdConflictPolicy: "USE_EXISTING",
      workflowTaskTimeout: Math.min(heartbeatMs, MAX_WORKFLOW_TASK_MS),
    };
  }
}
