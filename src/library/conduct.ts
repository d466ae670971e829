import { randomBytes } from "node:crypto";
import { join } from "node:path";
import type { Task } from "../config/task-file.js";
import { canonicalJson } from "../core/chain.js";
import type { Contract } from "../core/contract.js";
import { messageOf } from "../core/errors.js";
import type { LedgerEvent } from "../core/events.js";
import { fold } from "../core/fold.js";
import { redactFreeText } from "../core/redact.js";
import { firstLine } from "../core/text.js";
import { drive } from "../engine/drive.js";
import type { Ports } from "../engine/ports.js";
import { sha256, writeAtomically } from "../system/files.js";
import { type Artifacts, attachmentsOf, type RunResult, resultOf } from "../views/result.js";
import { runLedgerOf } from "../views/run-ledger.js";
import type { Session } from "./session.js";

/** The one way into the engine: records a new task, and takes its run as far as it goes. */
export async function start(session: Session, task: Task, contract: Contract, ports: Ports): Promise<RunResult> {
  const runId = randomBytes(5).toString("hex");
  const recorded = redactFreeText(contract, session.redact);
  const slug =
    recorded.title
      .toLowerCase()
      .match(/[a-z0-9]+/g)
      ?.slice(0, 5)
      .join("-") ?? "task";
  const events = await session.store.begin(task.task_id ?? `${slug}-${runId}`, runId, [
    { type: "task_created", title: contract.title, tags: task.tags, metadata: task.metadata },
    { type: "run_started", contract: recorded, contract_hash: sha256(canonicalJson(recorded)) },
  ]);
  for (const event of events) session.options.onEvent?.(event);
  return proceed(session, events, ports);
}

export async function proceed(session: Session, history: readonly LedgerEvent[], ports: Ports): Promise<RunResult> {
  const { store } = session;
  const { taskId, runId } = fold(history);
  try {
    return await publish(session, await drive(history, ports, session.options), ports);
  } catch (error) {
    // A run that we abandon must not look as if it were still at work.
    if (fold(await store.eventsOf(runId)).state === "running") {
      await store.append({ task_id: taskId, run_id: runId }, [
        { type: "run_interrupted", reason: firstLine(messageOf(error)) },
      ]);
    }
    throw error;
  }
}

export function artifactsOf({ home }: Session, runId: string): Artifacts {
  return { ledger: join(home, "runs", runId, "run_ledger.json"), patch: join(home, "runs", runId, "change.patch") };
}

async function publish(
  session: Session,
  events: readonly LedgerEvent[],
  { store, repository }: Ports,
): Promise<RunResult> {
  const run = fold(events);
  const artifacts = artifactsOf(session, run.runId);
  const blobs = run.attempts.flatMap(({ prompt }) => prompt ?? []);
  const prompts = new Map(await Promise.all(blobs.map(async (blob) => [blob, await store.getBlob(blob)] as const)));
  writeAtomically(artifacts.ledger, `${JSON.stringify(runLedgerOf(events, prompts), null, 2)}\n`);
  // From git and not from the ledger, whose copy has its secrets hidden and might not apply.
  const candidate = run.attempts.at(-1)?.candidate;
  writeAtomically(artifacts.patch, candidate ? await repository.patch(run.contract.base, candidate.commit) : "");
  for (const [file, text] of attachmentsOf(run, artifacts)) writeAtomically(file, text);
  return resultOf(run, artifacts);
}
