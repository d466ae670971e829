import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../core/errors.js";
import { rowOf } from "../core/ledger/run-row.js";
import type { RunState } from "../core/run/run-state.js";
import { firstLine, printable } from "../core/text.js";
import { httpFetch } from "../system/http.js";
import { runProcess } from "../system/process/process.js";

export interface Hooks {
  command?: string;
  webhook?: string;
}

const TIMEOUT_MS = 10_000;
const PAUSES_MS = [500, 2000];

/** Both hooks get the run's row as JSON, with a line of `text` that chat services show as it is. Resolves to what went wrong, or null. */
export async function notify(
  run: RunState,
  { command, webhook }: Hooks,
  variables: Readonly<Record<string, string | undefined>>,
  folder: string,
): Promise<string | null> {
  const row = rowOf(run);
  const line = printable(
    `${firstLine(row.title)} needs you: ${firstLine(row.reason ?? row.state)} (cbc show ${row.run_id})`,
  );
  // Otherwise a title could address a whole channel, or hide a link.
  const text = line.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;").replaceAll("@", "@\u200b");
  const body = JSON.stringify({ text, ...row });
  const env = {
    ...variables,
    CBC_TASK_ID: row.task_id,
    CBC_RUN_ID: row.run_id,
    CBC_STATE: row.state,
    CBC_MESSAGE: line,
  };
  const problems = await Promise.all([
    command === undefined ? null : runCommand(command, body, env, folder),
    webhook === undefined ? null : post(webhook, body),
  ]);
  return problems.filter((problem) => problem !== null).join("; ") || null;
}

async function runCommand(
  command: string,
  stdin: string,
  env: Record<string, string>,
  cwd: string,
): Promise<string | null> {
  const { code, output } = await runProcess({
    argv: ["/bin/sh", "-c", command],
    cwd,
    env,
    stdin,
    timeoutMs: TIMEOUT_MS,
  });
  return code === 0
    ? null
    : `the command ${code === null ? "did not finish" : `exited with ${code}`}: ${firstLine(output)}`;
}

/** A webhook's address is its secret, so no message holds it. */
async function post(url: string, body: string, pauses: readonly number[] = PAUSES_MS): Promise<string | null> {
  let problem: string;
  try {
    const { ok, status } = await httpFetch(url, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body,
      redirect: "manual",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    if (ok) return null;
    problem = `the webhook answered ${status}`;
    if (status < 500 && status !== 429) return problem;
  } catch (error) {
    problem = `the webhook could not be reached: ${messageOf(error).replaceAll(url, "its address")}`;
  }
  const [pause, ...later] = pauses;
  if (pause === undefined) return problem;
  await sleep(pause);
  return post(url, body, later);
}
