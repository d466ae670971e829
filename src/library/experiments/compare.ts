import { join } from "node:path";
import { type Arm, readSuiteFile } from "../../config/suite-file.js";
import { failuresIn } from "../../core/challenge/facts.js";
import { UsageError } from "../../core/errors.js";
import { comparisonOf, type ExperimentResults, type ExperimentRun, scheduleOf } from "../../core/experiment.js";
import type { LedgerEvent } from "../../core/ledger/events.js";
import { fold } from "../../core/run/fold.js";
import type { TurnProgress } from "../../core/run/run-state.js";
import { authorCanFix } from "../../core/verdict/verdict.js";
import { writeAtomically } from "../../system/files.js";
import { chartOf } from "../../views/comparison-chart.js";
import { COMPARISONS } from "../queries/comparisons.js";
import { agentsFor } from "../runs/agents.js";
import { emitEvents, newRunId, startRun } from "../runs/execute.js";
import { agentSelectionOf, contractOf, orderOf } from "../runs/preparation.js";
import { type RunOptions, readTask } from "../runs/run.js";
import { openProject, portsFor } from "../session/project.js";
import { type Options, type Session, withSession } from "../session/session.js";

export interface CompareOptions
  extends Options,
    Pick<
      RunOptions,
      "agent" | "challenger" | "challengerCommand" | "sandbox" | "model" | "maxCostUsd" | "maxSecondsPerAttempt"
    > {
  /** These three win over the suite's own. */
  sample?: number;
  seed?: number;
  repetitions?: number;
  /** Compare these agents, in place of the suite's arms. */
  agents?: readonly string[];
  onTrial?: (trial: ExperimentRun, done: number, total: number) => void;
}

export type Compared = ExperimentResults & { artifacts: { chart: string } };

/** Runs a suite's tasks under each of its arms, and records what that shows. Nothing is reviewed or delivered. */
export async function compare(suiteFile: string, options: CompareOptions = {}): Promise<Compared> {
  const suite = readSuiteFile(suiteFile);
  const given: Record<string, Arm> = options.agents
    ? Object.fromEntries(options.agents.map((agent) => [agent, { agent }]))
    : suite.arms;
  const arms = { ...given, ...challengedArm(given, options) };
  if (Object.keys(arms).length < 2)
    throw new UsageError("a comparison needs two different agents", "Name them as in --agents claude,codex.");
  const { sample = suite.sample, seed = suite.seed, repetitions = suite.repetitions } = options;
  const design = { tasks: [...suite.tasks.keys()], arms: Object.keys(arms), sample, seed, repetitions };
  const schedule = scheduleOf(design);

  return withSession(options, async (session) => {
    // Everything is looked at before anything is spent.
    const prepared = new Map<string, () => Promise<Outcome>>();
    for (const { task, arm } of schedule.filter(({ repetition }) => repetition === 1))
      prepared.set(`${task}\0${arm}`, await prepare(session, suite.tasks.get(task) ?? "", arms[arm] ?? {}, options));

    const trials: ExperimentRun[] = [];
    for (const slot of schedule) {
      const outcome = await prepared.get(`${slot.task}\0${slot.arm}`)?.();
      options.signal?.throwIfAborted();
      if (!outcome) continue;
      trials.push({ ...slot, ...outcome });
      options.onTrial?.({ ...slot, ...outcome }, trials.length, schedule.length);
    }

    const comparison = {
      id: newRunId(),
      suite: suite.name,
      at: new Date().toISOString(),
      ...comparisonOf(design, trials),
    };
    const results = await session.store.putBlob(JSON.stringify(comparison), { verbatim: true });
    emitEvents(
      session,
      await session.store.append({ task_id: COMPARISONS, run_id: comparison.id }, [
        { type: "comparison_recorded", results },
      ]),
    );
    const chart = join(session.home, "comparisons", `${comparison.id}.svg`);
    writeAtomically(chart, chartOf(comparison));
    return { ...comparison, artifacts: { chart } };
  });
}

/** A challenger that the flags name gets an arm of its own, which is otherwise the last one. */
function challengedArm(arms: Record<string, Arm>, options: CompareOptions): Record<string, Arm> {
  const { challengerCommand, challenger = challengerCommand && "command" } = options;
  const [name, last] = Object.entries(arms).at(-1) ?? [];
  return challenger && challenger !== "none" ? { [`${name} + challenger`]: { ...last, challenger } } : {};
}

type Outcome = Omit<ExperimentRun, "arm" | "task" | "repetition">;

async function prepare(
  session: Session,
  file: string,
  arm: Arm,
  options: CompareOptions,
): Promise<() => Promise<Outcome>> {
  const task = readTask(file);
  const project = await openProject(session, task.workspace);
  const { first_verified: firstVerified, retry_budget: retryBudget, ...named } = arm;
  const choices = {
    ...options,
    // The flag's command must not replace that of another challenger, which the arm names.
    challengerCommand: arm.challenger === (options.challenger ?? "command") ? options.challengerCommand : undefined,
    controller: arm.candidates ? undefined : "sequential",
    challenger: "none",
    ...named,
    firstVerified,
    retryBudget,
  };
  const order = await orderOf(project, task, project.checkout.folder, {
    ...choices,
    reviewer: "none",
    remediate: false,
  });
  const selection = agentSelectionOf(session, order, "direct");
  const agents = agentsFor(session, project, order, selection);
  agents.checkAll();
  const contract = {
    ...(await contractOf(session, project, order, selection)),
    experiment: true,
    delivery: "none" as const,
    forge: undefined,
  };

  return async () => {
    const { task_id, run_id, verification, attempts, unsafe_claims, usage, decision } = await startRun(
      session,
      task,
      contract,
      (own) => portsFor(own, project, contract, agents.agent),
    );
    const events = await session.store.eventsOf(task_id);
    const run = fold(events);
    if (run.state === "cancelled" && !options.signal?.aborted)
      throw new UsageError("the comparison was stopped", "Its runs are in the ledger. Start it again for a result.");
    return {
      run_id,
      verdict: verification.status,
      scripted: agents.isScripted(),
      hindered: decision === null || (verification.status === "UNPROVEN" && !authorCanFix(verification)),
      attempts,
      unsafe_claims,
      seconds: secondsOfAttempts(events),
      tokens: usage.input_tokens + usage.output_tokens,
      cost_usd: usage.cost_usd,
      ...(contract.challenger && {
        challenge: {
          caught: run.attempts.flatMap(({ lanes }) => lanes).some(isCaught),
          held: run.attempts.slice(-1).some(isCaught),
        },
      }),
    };
  };
}

function isCaught({ verification, challenge }: TurnProgress): boolean {
  return verification?.status === "VERIFIED" && failuresIn(challenge).length > 0;
}

function secondsOfAttempts(events: readonly LedgerEvent[]): number {
  const [first, last] = [events.find(({ type }) => type === "attempt_started"), events.at(-1)];
  return first && last ? (Date.parse(last.at) - Date.parse(first.at)) / 1000 : 0;
}
