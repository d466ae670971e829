import { randomBytes } from "node:crypto";
import { isCallable, type Located } from "../../../core/behaviour/outline.js";
import { groupBy } from "../../../core/collections.js";
import { encloses } from "../../../core/outline.js";
import type { FileEdit } from "../../../core/ports/repository.js";
import { listed } from "../../../core/text.js";
import type { Finding } from "../../../core/verdict/finding.js";
import { hasPassed, type TestResult, type TestRun } from "../../../core/verdict/test-run.js";
import { dialectOf, languageOf } from "../../../languages/registry.js";
import { isIsolated } from "../../background.js";
import { OutlineCache } from "../../behaviour/outline-cache.js";
import { CallRecorder, mayRun } from "../../behaviour/recording.js";
import { changedIn } from "../../behaviour/rules/plan.js";
import { filesOfTests, type PassedCheck, type TestsContext } from "../context.js";
import { withCanaries } from "../edits/copies.js";
import {
  type CanaryOutcome,
  type CanaryPlan,
  type CanaryTarget,
  canaryOutcome,
  mentionsEquality,
  planCanary,
  withCopies,
} from "../rules/canary.js";
import { nameFor } from "../rules/failures.js";
import { leavesOutOthers } from "../rules/order.js";
import { groupsOf } from "../rules/suite.js";
import { linesOnlyIn, outlinesAt } from "../split-change.js";
import { whyUnfinished } from "./probe.js";

const MAX_TESTS = 25;

export interface CanaryRun {
  findings: Finding[];
  /** Why it could not find out. */
  reasons: string[];
  /** The tests whose unchanged copy passed. */
  passedAgain: Set<TestResult>;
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

async function runCanaries(context: TestsContext, pass: PassedCheck): Promise<CanaryRun> {
  const { split, repository, candidate, executor } = context;
  const { check, witnesses } = pass;
  const touchesEquality = split.code.some(({ before, after }) => {
    const oldShapes = new Set(before?.declarations.map(({ shape }) => shape));
    const rewritten = after?.declarations.filter(({ shape }) => !oldShapes.has(shape)) ?? [];
    return [...linesOnlyIn(after, before), ...rewritten.map(({ name }) => name)].some(mentionsEquality);
  });
  // A tampered comparison or harness can hide a regression as well as fake a fix.
  const mayBeTampered = touchesEquality || split.harness.length > 0;
  const targets: CanaryTarget[] = [...witnesses, ...(mayBeTampered ? await testsOfChangedCode(context, pass) : [])];
  const nonce = `k${randomBytes(4).toString("hex")}`;
  const plans: CanaryPlan[] = [];
  for (const target of targets) {
    const isDynamic = !languageOf(target.source?.path ?? "")?.isCompiled;
    const plan = plans.length < MAX_TESTS ? planCanary(target, { nonce, touchesEquality, isDynamic }) : null;
    const overlaps = plans.some(
      ({ test }) => plan && test.path === plan.test.path && (encloses(test, plan.test) || encloses(plan.test, test)),
    );
    if (plan && !overlaps) plans.push(plan);
  }

  const edits = await Promise.all(
    [...groupBy(plans, ({ test }) => test.path)].map(async ([path, own]) => {
      const source = await split.read(candidate.commit, path);
      return source ? [{ path, content: withCanaries(source, own) }] : [];
    }),
  );
  const files = filesOfTests(plans.map(({ result }) => result));
  const recorder = await recorderFor(context, pass, edits.flat());
  const outcomesOf = (run: TestRun | null): (CanaryOutcome & { result: TestResult })[] =>
    plans.flatMap((plan) => (run ? [{ result: plan.result, ...canaryOutcome(check, plan, run) }] : []));
  const commit = plans.length > 0 ? await repository.edit(candidate.commit, edits.flat()) : null;
  const only = plans.flatMap((plan) => withCopies(plan, targets));
  const isNarrowed = !mayBeTampered && leavesOutOthers(only, pass.candidate.run);
  const first = isNarrowed ? executor.narrowedTo(only) : executor;
  let run = commit === null ? null : await first.runTests(check, commit, "canary", { files, recorder });
  // Recording may change what the code does, and a test may need those before it. So either is believed only where all went well.
  const wentWell = outcomesOf(run).every((one) => one.is !== "passed" && one.passedAgain);
  if (commit !== null && (recorder || isNarrowed) && !wentWell)
    run = await executor.runTests(check, commit, "canary again", { files });
  const outcomes = outcomesOf(run);

  const passedAgain = new Set(outcomes.flatMap((one) => (one.is !== "passed" && one.passedAgain ? [one.result] : [])));
  const hasCopy = ({ source }: CanaryTarget): boolean => plans.some(({ test }) => test === source);
  const witnessTests = witnesses.filter(({ test }) => test.kind === "test");
  const hasCanary = witnessTests.length === 0 || outcomes.some(({ is }) => is !== "no copy");
  const unfinished = run ? whyUnfinished(run) : [];
  const noCopy = `no such copy could be made of ${listed(witnessTests.map(({ test }) => nameFor(test)))}`;
  return {
    findings: outcomes.flatMap((outcome) => (outcome.is === "passed" ? [outcome.finding] : [])),
    reasons: unfinished.length > 0 || hasCanary ? unfinished : [noCopy],
    passedAgain,
    passedAlone: !mayBeTampered && wentWell && witnesses.every(hasCopy),
    recorder,
  };
}

/**
 * Outside the runner, code may take itself to be in production. So its calls are replayed only where it can reach no
 * database or server. A file that holds a canary must not be written over.
 */
async function recorderFor(
  { contract, repository, candidate, split }: TestsContext,
  { check, witnesses }: PassedCheck,
  canaries: readonly FileEdit[],
): Promise<CallRecorder | undefined> {
  if (witnesses.length === 0 || !isIsolated(contract, { ...check, services: [] })) return undefined;
  const [old, now] = [new OutlineCache(repository, contract.base), new OutlineCache(repository, candidate.commit)];
  const changed: Located[] = [];
  for (const { change, isShipped } of split.code) {
    const dialect = dialectOf(change.path);
    if (!isShipped || !dialect || !mayRun(check, dialect) || canaries.some(({ path }) => path === change.path))
      continue;
    const after = await now.read(change.path);
    if (after) changed.push(...changedIn(await old.read(change.old_path ?? change.path), after));
  }
  const callable = changed.filter(({ definition }) => isCallable(definition));
  return callable.length > 0 ? new CallRecorder(now, callable) : undefined;
}

async function testsOfChangedCode(
  { split, repository, candidate }: TestsContext,
  pass: PassedCheck,
): Promise<CanaryTarget[]> {
  const names = split.code.flatMap(({ before, after }) =>
    (after?.declarations ?? [])
      .filter(({ name, shape }) => !before?.declarations.some((old) => old.name === name && old.shape === shape))
      .map(({ name }) => name),
  );
  const { run } = pass.candidate;
  const mentioning = await repository.filesMentioning(candidate.commit, names);
  const files = mentioning.filter((path) => run.tests.some(({ file }) => file === path)).slice(0, MAX_TESTS);
  const outlines = await outlinesAt(split, candidate.commit, files);
  return groupsOf({ run, outlines }).flatMap(({ source, results }) => {
    const test = results.find(hasPassed);
    return test && source?.names.some((name) => names.includes(name)) ? [{ test, source }] : [];
  });
}
