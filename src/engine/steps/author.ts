import { EXISTING_CHANGE_AGENT } from "../../core/forge/permission.js";
import { promptFor } from "../../core/prompts/prompt.js";
import type { RunState } from "../../core/run/run-state.js";
import type { StepOf } from "../../core/run/step.js";
import { callAgent } from "../call-agent.js";
import type { StepContext } from "../ports.js";

/** Gives an agent one turn. That it is over is recorded at once, so that no crash has it repeated. */
export async function author(run: RunState, step: StepOf<"author">, context: StepContext): Promise<void> {
  const { attempt, lane, agent, parent, allowanceUsd } = step;
  const prompt =
    run.contract.advisory || agent === EXISTING_CHANGE_AGENT ? "" : promptFor(run, attempt, lane, context.redact);
  const started = {
    type: "attempt_started",
    attempt,
    lane,
    agent,
    prompt: await context.store.putBlob(prompt),
  } as const;
  // A change that exists is only looked up, which no crash can leave half done.
  const isInstant = agent === EXISTING_CHANGE_AGENT;
  if (!isInstant) await context.record(started);
  const request = {
    role: "builder" as const,
    agent,
    attempt,
    lane,
    parent,
    answerSchema: null,
    costLeftUsd: allowanceUsd,
  };
  const { report, tree, recorded } = await callAgent(run, request, prompt, context);
  await context.record(...(isInstant ? [started] : []), {
    type: "agent_finished",
    attempt,
    lane,
    report,
    tree,
    ...recorded,
  });
}
