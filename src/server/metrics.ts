// What Prometheus is told. The store's figures are read at each scrape, and the server's own are counted as they come.
import { Counter, Gauge, Histogram, Registry } from "prom-client";
import { TaskState } from "../core/ledger/events.js";
import type { Tally } from "../core/ledger/run-row.js";
import type { QueueMetrics } from "../library/queries/metrics.js";
import type { Worker } from "./shapes.js";

export const METRICS_TYPE: string = Registry.PROMETHEUS_CONTENT_TYPE;

const TOTALS: [figure: keyof Tally, name: string, help: string][] = [
  ["runs", "cbc_runs_total", "Runs that have begun."],
  ["judged", "cbc_runs_judged_total", "Runs that have a verdict."],
  ["verified", "cbc_runs_verified_total", "Runs that are VERIFIED."],
  ["unsafe_claims", "cbc_unsafe_claims_total", "Claims of success that the checks refuted."],
  ["seconds", "cbc_work_seconds_total", "Time that runs were at work."],
  ["cost_usd", "cbc_cost_usd_total", "What agents have cost, subscriptions at list prices."],
  ["tokens", "cbc_tokens_total", "Tokens that agents have used."],
];

export type RequestTimes = Histogram<"method" | "route" | "status">;

export function requestTimes(): RequestTimes {
  return new Histogram({
    name: "cbc_http_request_duration_seconds",
    help: "Time until this server began its answer.",
    labelNames: ["method", "route", "status"],
    buckets: [0.005, 0.025, 0.1, 0.5, 2.5, 10],
    registers: [],
  });
}

/** `vitals` is null while the store cannot be read. */
export function exposition(vitals: QueueMetrics | null, worker: Worker, requests: RequestTimes): Promise<string> {
  const registry = new Registry();
  const registers = [registry];
  const gauge = (name: string, help: string, value: number | boolean): void =>
    new Gauge({ name, help, registers }).set(Number(value));

  registry.registerMetric(requests);
  gauge("process_resident_memory_bytes", "This server's resident memory.", process.memoryUsage.rss());
  gauge("cbc_worker_failing", "Whether this server tries to work the queue, and cannot.", worker.state === "failing");
  gauge("cbc_store_up", "Whether the store could be read.", vitals !== null);
  if (vitals) {
    const { queue, tasks, abandoned, queued_since, head, total } = vitals;
    const byState = new Gauge({ name: "cbc_tasks", help: "Tasks, by state.", labelNames: ["state"], registers });
    for (const state of TaskState.options) byState.set({ state }, tasks[state] ?? 0);
    const waitedMs = queued_since === null ? 0 : Math.max(0, Date.now() - Date.parse(queued_since));
    gauge("cbc_queue_open", "Whether the queue is neither paused nor stopped.", queue === "open");
    gauge("cbc_queue_oldest_seconds", "How long the oldest queued task has waited.", waitedMs / 1000);
    gauge("cbc_tasks_abandoned", "Running tasks whose process has died.", abandoned);
    new Counter({ name: "cbc_ledger_events_total", help: "Events in the ledger.", registers }).inc(head);
    for (const [figure, name, help] of TOTALS) new Counter({ name, help, registers }).inc(total[figure]);
  }
  return registry.metrics();
}
