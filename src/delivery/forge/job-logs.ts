import { messageOf } from "../../core/errors.js";
import type { CiCheck } from "../../core/forge/facts.js";
import { failureIn, MAX_CHECK_DETAIL_CHARS } from "../../core/forge/job-log.js";
import type { ForgeAccess } from "./access.js";

export interface FailedJob {
  name: string;
  log: () => Promise<ReadableStream<Uint8Array> | null>;
}

const MAX_JOBS = 3;
const MAX_LOG_BYTES = 2 ** 20;

/** Logs are large, and nothing is done about a failure before all of CI has finished. */
export function areLogsWanted(checks: readonly CiCheck[]): boolean {
  return checks.some(({ state }) => state === "failed") && !checks.some(({ state }) => state === "pending");
}

/** The check, with what its jobs' logs say. It has failed whether or not they can be read. */
export async function withLogs(access: ForgeAccess, check: CiCheck, jobs: readonly FailedJob[]): Promise<CiCheck> {
  const read = jobs.slice(0, MAX_JOBS);
  const parts = [check.detail];
  for (const { name, log } of read) {
    try {
      const text = access.redact(await endOf(await log()));
      parts.push(`From the log of ${name}:\n${failureIn(text, MAX_CHECK_DETAIL_CHARS / read.length)}`);
    } catch (error) {
      access.signal?.throwIfAborted();
      parts.push(`The log of ${name} could not be read: ${messageOf(error)}`);
    }
  }
  return { ...check, detail: parts.filter(Boolean).join("\n\n") };
}

async function endOf(log: ReadableStream<Uint8Array> | null): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of log ?? []) {
    chunks.push(chunk);
    size += chunk.length;
    while (size - (chunks[0]?.length ?? 0) > MAX_LOG_BYTES) size -= chunks.shift()?.length ?? 0;
  }
  const text = Buffer.concat(chunks).toString();
  // The first line may be the rest of a secret, which would not be recognised.
  return size > MAX_LOG_BYTES ? text.slice(text.indexOf("\n") + 1) : text;
}
