import type { Check } from "../../../core/contract.js";
import { isSource } from "../../../core/file-kind.js";
import { type TestResult, type TestRun, titleOf } from "../../../core/verdict/test-run.js";
import { filesOfTests, type PassedCheck, PURPOSES, type TestsContext } from "../context.js";
import { flakyWitness, RERUNS, usesRandomness } from "../rules/flakiness.js";
import { isPartial, leavesOutOthers } from "../rules/order.js";
import { outcomesIn } from "../rules/suite.js";
import {
  mayBeGreenByChance,
  noWitness,
  type WitnessRun,
  withNewFailuresFixed,
  witnessesIn,
} from "../rules/witnesses.js";
import { outlinesAt } from "../split-change.js";
import { type CanaryRun, expectCanaries, probeCanaries } from "./canaries.js";
import { mayBeTampered } from "./canary-tree.js";
import { clearUnless, found, type ProbeResult } from "./probe.js";

/** Requires of a fix a witness that could have failed, and that gives the same answer twice. */
export async function probeWitnesses(context: TestsContext, passes: readonly PassedCheck[]): Promise<ProbeResult> {
  const reasons: string[] = [];
  const steady: WitnessRun[] = [];
  for (const pass of passes) {
    const needsSteady = context.contract.intent === "fix" ? steady.length === 0 : mayBeGreenByChance(pass);
    if (needsSteady) expectOnOldCodeAgain(context, pass);
    const canaries = await probeCanaries(context, pass);
    if (canaries.findings.length > 0) return found(...canaries.findings);
    reasons.push(...canaries.reasons);
    steady.push(...(needsSteady ? await steadyAmong(context, pass, canaries) : pass.witnesses));
  }

  const [unsteady] = passes.flatMap(({ witnesses }) => witnesses);
  const { intent, intent_is_assumed } = context.contract;
  if (intent === "fix" && steady.length === 0 && (unsteady || !intent_is_assumed))
    return found(unsteady ? flakyWitness(unsteady.check, unsteady.test) : noWitness());
  const areWeak = steady.length > 0 && steady.every(({ weak }) => weak);
  return {
    ...clearUnless("Whether the witnesses would fail with a wrong expected value", reasons),
    evidence: {
      not_checked: areWeak
        ? ["That the witnesses catch a wrong result: they fail on the old code only because it lacks the new API."]
        : [],
      witnesses: steady.map(({ check, test, source, weak }) => ({
        check: check.name,
        test: titleOf(test),
        path: source?.path ?? test.file,
        line: source?.line ?? null,
        weak,
      })),
    },
  };
}

/** Before the candidate's run has ended, takes the new tests that fail on the old code for its witnesses. */
export async function expectWitnessRuns(
  context: TestsContext,
  check: Check,
  baseline: TestRun,
  newTests: TestRun,
): Promise<void> {
  const { split, contract } = context;
  const outlines = await outlinesAt(split, context.candidate.commit, split.tests.filter(isSource));
  const candidate = { run: withNewFailuresFixed(newTests, baseline), outlines };
  const witnesses = witnessesIn({
    check,
    baseline: { run: baseline, outlines: new Map() },
    candidate,
    newTests,
    api: split.api,
  });
  const pass = { check, baseline, candidate, witnesses, onOldCode: split.newTestsOnOldCode };
  await expectCanaries(context, pass);
  if (contract.intent === "fix") expectOnOldCodeAgain(context, pass);
}

function expectOnOldCodeAgain(context: TestsContext, pass: PassedCheck): void {
  if (!failOnBehaviour(pass.witnesses)) return;
  const tests = testsOf(pass.witnesses);
  // They are run alone only where their canaries are.
  const executor = mayBeTampered(context.split) ? context.executor : context.executor.narrowedTo(tests);
  executor.expect(pass.check, pass.onOldCode, PURPOSES.witnessAgain, { files: filesOfTests(tests) });
}

/** Only these are run again on the old code: a missing API is missing every time. */
function failOnBehaviour(witnesses: readonly WitnessRun[]): boolean {
  return witnesses.length > 0 && !witnesses.some(({ weak }) => weak);
}

function testsOf(witnesses: readonly WitnessRun[]): TestResult[] {
  return witnesses.map(({ test }) => test);
}

async function steadyAmong(
  context: TestsContext,
  pass: PassedCheck,
  { passedAgain, passedAlone }: CanaryRun,
): Promise<WitnessRun[]> {
  const { executor, candidate, split } = context;
  const { check, witnesses } = pass;
  const oldNames = new Set(
    split.code.flatMap(({ before }) => before?.declarations.flatMap(({ names }) => names) ?? []),
  );
  const newNames = split.code
    .flatMap(({ after }) => after?.declarations.flatMap(({ names }) => names) ?? [])
    .filter((name) => !oldNames.has(name));
  const isRandom = usesRandomness(newNames) || witnesses.every(({ source }) => usesRandomness(source?.names ?? []));

  let steady = witnesses;
  const keep = (wanted: "passed" | "failed", run: TestRun): void => {
    const outcomeOf = outcomesIn(run);
    steady = steady.filter(({ test }) => outcomeOf(test).is === wanted);
  };
  let rounds: number = isRandom ? RERUNS.randomWitness : RERUNS.witness;
  let extent: "tests" | "files" | "all" = passedAlone ? "tests" : "files";
  for (let round = 0; round < rounds && steady.length > 0; round++) {
    const files = extent === "all" ? null : filesOfTests(testsOf(steady));
    const own = extent === "tests" ? executor.narrowedTo(testsOf(steady)) : executor;
    if (round > 0 || !steady.some(({ test }) => passedAgain.has(test.id)))
      keep("passed", await own.runTests(check, candidate.commit, "witness again", { files }));
    const failsOnNewCode = steady.length === 0;
    const onOldCode =
      failOnBehaviour(steady) && (await own.runTests(check, pass.onOldCode, PURPOSES.witnessAgain, { files }));
    if (onOldCode) keep("failed", onOldCode);
    if (round > 0 || steady.length > 0) continue;
    // They may need the tests that run before them. That is a second chance, so it takes a round more.
    if (extent === "tests" && onOldCode && leavesOutOthers(onOldCode.tests, pass.candidate.run))
      [steady, extent, rounds] = [witnesses, "files", rounds + 2];
    else if (failsOnNewCode && isPartial(files, pass.candidate.run))
      [steady, extent, rounds] = [witnesses, "all", rounds + 2];
  }
  return steady;
}
