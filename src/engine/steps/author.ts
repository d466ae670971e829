import type { RunState } from "../../core/fold.js";
import { promptFor } from "../../core/prompt.js";
import { costLeft } from "../../core/ruling.js";
import { withDeadline } from "../deadline.js";
import type { StepContext } from "../ports.js";

/** Gives the agent one turn, and commits whatever it left on disk. */
export async function author(run: RunState, attempt: number, parent: string, context: StepContext): Promise<void> {
  const { store, repository, workspaces, record } = context;
  const { contract } = run;
  const promptBlob = await store.putBlob(contract.advisory ? "" : promptFor(run, attempt));
  // Read back, so that the agent gets exactly what the ledger holds: the text without its secrets.
  const prompt = await store.getBlob(promptBlob);
  await record({ type: "attempt_started", attempt, agent: contract.agent, prompt: promptBlob });

  const startedMs = performance.now();
  const { report, transcript, tree } = await withDeadline(
    contract.budget.seconds_per_attempt,
    context.signal,
    (signal) => context.agent({ contract, attempt, prompt, parent, workspaces, costLeftUsd: costLeft(run), signal }),
  );
  const seconds = Math.round(performance.now() - startedMs) / 1000;
  context.signal.throwIfAborted();

  const commit = await repository.keep(tree, contract.base, `${run.runId}/${attempt}`);
  const [changes, patch] = await Promise.all([
    repository.changes(contract.base, commit),
    repository.patch(contract.base, commit),
  ]);
  await record(
    { type: "agent_finished", attempt, report, transcript: await store.putBlob(transcript), duration_seconds: seconds },
    {
      type: "candidate_committed",
      attempt,
      candidate: { commit, tree, parent, changes },
      patch: await store.putBlob(patch.toString()),
    },
  );
}
