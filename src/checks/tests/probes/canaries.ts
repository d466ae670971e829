import { listed } from "../../../core/text.js";
import type { Finding } from "../../../core/verdict/finding.js";
import type { TestRun } from "../../../core/verdict/test-run.js";
import type { CallRecorder } from "../../behaviour/recording.js";
import type { TestExecutor } from "../../test-executor.js";
import { type PassedCheck, PURPOSES, type TestsContext } from "../context.js";
import { type CanaryOutcome, type CanaryTarget, canaryOutcome } from "../rules/canary.js";
import { nameFor } from "../rules/failures.js";
import { leavesOutOthers } from "../rules/order.js";
import { type CanaryTree, canaryTreeFor } from "./canary-tree.js";
import { whyUnfinished } from "./probe.js";

export interface CanaryRun {
  findings: Finding[];
  /** Why it could not find out. */
  reasons: string[];
  /** The ids of the tests whose unchanged copy passed. */
  passedAgain: Set<string>;
  /** Each witness's did, in a run that was asked for no other tests. */
  passedAlone: boolean;
  /** The run's calls of the changed functions, where they can be replayed. */
  recorder: CallRecorder | undefined;
}

const runs = new WeakMap<PassedCheck, Promise<CanaryRun>>();

/** Runs copies of the witnesses that must fail. It does so once for a check, however many probes ask. */
export function probeCanaries(context: TestsContext, pass: PassedCheck): Promise<CanaryRun> {
  const run = runs.get(pass) ?? runCanaries(context, pass);
  runs.set(pass, run);
  return run;
}

/** `pass` is a guess. If it has the right witnesses, `probeCanaries` takes this run. */
export async function expectCanaries(context: TestsContext, pass: PassedCheck): Promise<void> {
  const tree = await canaryTreeFor(context, pass);
  if (tree.commit !== null)
    firstExecutor(context, pass, tree).expect(pass.check, tree.commit, PURPOSES.canary, tree.options);
}

function firstExecutor({ executor }: TestsContext, { candidate }: PassedCheck, { only }: CanaryTree): TestExecutor {
  return only && leavesOutOthers(only, candidate.run) ? executor.narrowedTo(only) : executor;
}

async function runCanaries(context: TestsContext, pass: PassedCheck): Promise<CanaryRun> {
  const { executor } = context;
  const { check, witnesses } = pass;
  const tree = await canaryTreeFor(context, pass);
  const { plans, commit, only, options } = tree;
  const outcomesOf = (run: TestRun | null): (CanaryOutcome & { id: string })[] =>
    plans.flatMap((plan) => (run ? [{ id: plan.result.id, ...canaryOutcome(check, plan, run) }] : []));
  const first = firstExecutor(context, pass, tree);
  let run = commit === null ? null : await first.runTests(check, commit, PURPOSES.canary, options);
  // Recording may change what the code does, and a test may need those before it. So either is believed only where all went well.
  const wentWell = outcomesOf(run).every((one) => one.is !== "passed" && one.passedAgain);
  if (commit !== null && (options.recorder || first !== executor) && !wentWell)
    run = await executor.runTests(check, commit, "canary again", { files: options.files });
  const outcomes = outcomesOf(run);

  const hasCopy = ({ source }: CanaryTarget): boolean => plans.some(({ test }) => test === source);
  const witnessTests = witnesses.filter(({ test }) => test.kind === "test");
  const hasCanary = witnessTests.length === 0 || outcomes.some(({ is }) => is !== "no copy");
  const unfinished = run ? whyUnfinished(run) : [];
  const noCopy = `no such copy could be made of ${listed(witnessTests.map(({ test }) => nameFor(test)))}`;
  return {
    findings: outcomes.flatMap((outcome) => (outcome.is === "passed" ? [outcome.finding] : [])),
    reasons: unfinished.length > 0 || hasCanary ? unfinished : [noCopy],
    passedAgain: new Set(outcomes.flatMap((one) => (one.is !== "passed" && one.passedAgain ? one.id : []))),
    passedAlone: only !== null && wentWell && witnesses.every(hasCopy),
    recorder: options.recorder,
  };
}
