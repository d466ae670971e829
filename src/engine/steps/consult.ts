import { instructsAgent } from "../../core/agent-files.js";
import type { FactOf } from "../../core/ledger/events.js";
import { type AnswerSchema, Diagnosis, Review, readAnswer } from "../../core/prompts/review.js";
import { diagnosisPrompt, jsonSchemaOf, MAX_REVIEWED_CHARS, reviewPrompt } from "../../core/prompts/review-prompt.js";
import type { RunState } from "../../core/run/run-state.js";
import type { StepOf } from "../../core/run/step.js";
import { checkPatch } from "../../core/secrets/change.js";
import { callAgent, describeFailure } from "../call-agent.js";
import type { StepContext } from "../ports.js";

type Step = StepOf<"review" | "diagnose">;
type Outcome<T> = Omit<FactOf<"review_finished">, "type" | "answer"> & { answer: T | null };

/** Asks the reviewer for its review of the last attempt, or for a diagnosis of it. */
export async function consult(run: RunState, step: Step, context: StepContext): Promise<void> {
  const { attempt, reviewer, candidate } = step;
  const { repository, redact, knownSecretsIn } = context;
  const commits = [run.contract.base, candidate.commit] as const;
  const patch = await checkPatch(repository, commits, await repository.diff(...commits), knownSecretsIn);
  if (step.kind === "diagnose") {
    // A diagnosis approves nothing, so it can do without the credentials.
    const shown = patch.holdsCredential ? redact(patch.text) : patch.text;
    const outcome = await ask(run, step, diagnosisPrompt(run, shown), Diagnosis, context);
    return context.record({ type: "diagnosis_finished", ...outcome });
  }

  const last = run.attempts.at(-1);
  const outcome: Outcome<Review> =
    last && !patch.holdsCredential && patch.text.length <= MAX_REVIEWED_CHARS
      ? await ask(run, step, reviewPrompt(run, last, patch.text), Review, context)
      : {
          attempt,
          reviewer,
          tree: candidate.tree,
          report: null,
          answer: null,
          problem: patch.holdsCredential
            ? "the diff shows a credential, which no agent is given"
            : "the diff is too large to give it whole",
          edited: false,
          transcript: await context.store.putBlob(""),
          duration_seconds: 0,
        };
  return context.record({ type: "review_finished", ...outcome });
}

async function ask<T>(
  run: RunState,
  { kind, attempt, reviewer, candidate, allowanceUsd }: Step,
  text: string,
  schema: AnswerSchema<T>,
  context: StepContext,
): Promise<Outcome<T>> {
  const { repository, store } = context;
  // The builder could have written them, so a reviewer's copy has none.
  const steering = (await repository.files(candidate.commit)).filter(instructsAgent);
  const parent = await repository.edit(
    candidate.commit,
    steering.map((path) => ({ path, content: null })),
  );
  const prompt = await store.putBlob(text);
  const purpose = kind === "review" ? "review" : "diagnosis";
  await context.record({ type: "review_started", attempt, reviewer, purpose, prompt });

  const request = {
    role: "reviewer" as const,
    agent: reviewer,
    attempt,
    lane: 1,
    parent,
    answerSchema: jsonSchemaOf(schema),
    costLeftUsd: allowanceUsd,
  };
  const { report, reply = "", tree, recorded } = await callAgent(run, request, text, context);
  const edited = tree !== (await repository.revision(parent)).tree || report.wrote_outside !== undefined;
  const read =
    report.outcome === "finished" ? readAnswer(reply, schema) : { answer: null, problem: describeFailure(report) };
  return { attempt, reviewer, tree: candidate.tree, report, ...read, edited, ...recorded };
}
