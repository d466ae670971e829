import { faultOfEdit } from "../../core/challenge/files.js";
import { isStorageFault, UsageError } from "../../core/errors.js";
import type { FactOf } from "../../core/ledger/events.js";
import type { WrittenChallenge } from "../../core/ports/challenge.js";
import { SetupError } from "../../core/ports/workspace.js";
import { challengePrompt } from "../../core/prompts/challenge-prompt.js";
import type { RunState } from "../../core/run/run-state.js";
import type { StepOf } from "../../core/run/step.js";
import { holdsRealCredential } from "../../core/secrets/known.js";
import { firstLine } from "../../core/text.js";
import { callAgent, describeFailure } from "../call-agent.js";
import type { StepContext } from "../ports.js";

type Call = Pick<FactOf<"challenge_written">, "report" | "transcript" | "duration_seconds">;

const NO_CALL: Call = { report: null, duration_seconds: 0 };
/** A stray build may leave thousands of files. */
const MAX_DROPPED = 50;

/** Has the challenger write tests in a workspace of the base. What it wrote before a crash or its deadline still counts. */
export async function writeChallenge(
  run: RunState,
  { challenger: { agent, seconds }, allowanceUsd }: StepOf<"write_challenge">,
  context: StepContext,
): Promise<void> {
  const { store, repository, challengeCache, record } = context;
  const { base } = run.contract;
  async function finish(call: Call, written: WrittenChallenge, failure = "left no test file"): Promise<void> {
    const files = await Promise.all(
      written.files.map(async ({ path, text }) => ({ path, blob: await store.putBlob(text, { verbatim: true }) })),
    );
    const problem = files.length > 0 ? null : `${agent} ${failure}`;
    await record({ type: "challenge_written", challenger: agent, ...call, files, dropped: written.dropped, problem });
  }

  const prompt = challengePrompt(run.contract, context.redact);
  const key = `${(await repository.revision(base)).tree}\n${prompt}`;
  const known = await challengeCache?.get(key);
  if (known) return finish(NO_CALL, known);

  await record({ type: "challenge_started", challenger: agent, prompt: await store.putBlob(prompt) });
  const request = { role: "challenger", agent, attempt: 0, lane: 1, parent: base, answerSchema: null } as const;
  const turn = await callAgent(run, { ...request, costLeftUsd: allowanceUsd, seconds }, prompt, context).catch(
    (error: unknown) => {
      const isItsOwn = (error instanceof UsageError && !isStorageFault(error)) || error instanceof SetupError;
      if (isItsOwn && !context.signal.aborted) return error;
      throw error;
    },
  );
  if (turn instanceof Error) return finish(NO_CALL, { files: [], dropped: [] }, `failed: ${firstLine(turn.message)}`);

  const { report, recorded } = turn;
  const written = await testFilesIn(turn.tree, base, context);
  const hasFinished = report.outcome === "finished";
  if ((hasFinished || written.files.length > 0) && !report.wrote_outside) await challengeCache?.put(key, written);
  return finish({ report, ...recorded }, written, hasFinished ? undefined : `wrote none (${describeFailure(report)})`);
}

async function testFilesIn(
  tree: string,
  base: string,
  { repository, knownSecretsIn }: StepContext,
): Promise<WrittenChallenge> {
  const [changes, sizes] = await Promise.all([repository.changes(base, tree), repository.sizeOfChange(base, tree)]);
  const faultOfText = (text: string): string | null => {
    if (/[\0\uFFFD]/.test(text)) return "it is not UTF-8 text";
    return holdsRealCredential(text, knownSecretsIn) ? "it holds a credential" : null;
  };
  const { files, dropped }: WrittenChallenge = { files: [], dropped: [] };
  for (const change of changes) {
    const { path } = change;
    const fault = faultOfEdit(change, sizes.get(path) ?? 0, files.length);
    const text = fault ? "" : ((await repository.read(tree, path)) ?? "");
    const reason = fault ?? faultOfText(text);
    if (reason) dropped.push({ path, name: null, reason });
    else files.push({ path, text });
  }
  return { files, dropped: dropped.slice(0, MAX_DROPPED) };
}
