import { randomBytes } from "node:crypto";
import { isCallable, type Located } from "../../../core/behaviour/outline.js";
import { groupBy } from "../../../core/collections.js";
import { memoisedByIdentity } from "../../../core/memoised.js";
import { encloses } from "../../../core/outline.js";
import type { FileEdit } from "../../../core/ports/repository.js";
import { hasPassed, type TestResult } from "../../../core/verdict/test-run.js";
import { dialectOf, languageOf } from "../../../languages/registry.js";
import { isIsolated } from "../../background.js";
import { OutlineCache } from "../../behaviour/outline-cache.js";
import { CallRecorder, mayRun } from "../../behaviour/recording.js";
import { changedIn } from "../../behaviour/rules/plan.js";
import { filesOfTests, type PassedCheck, type TestsContext } from "../context.js";
import { withCanaries } from "../edits/copies.js";
import { type CanaryPlan, type CanaryTarget, mentionsEquality, planCanary, withCopies } from "../rules/canary.js";
import { groupsOf } from "../rules/suite.js";
import { linesOnlyIn, outlinesAt, type SplitChange } from "../split-change.js";

const MAX_TESTS = 25;

/** The candidate with canaries in its tests, and how to run them. */
export interface CanaryTree {
  plans: CanaryPlan[];
  /** Null with no plan. */
  commit: string | null;
  /** The planned tests and their copies. Null where the others of their files must run too. */
  only: TestResult[] | null;
  options: { files: string[] | null; recorder: CallRecorder | undefined };
}

const treesOf = memoisedByIdentity<SplitChange, Map<string, Promise<CanaryTree>>>(() => new Map());

const changesEquality = memoisedByIdentity(({ code }: SplitChange): boolean =>
  code.some(({ before, after }) => {
    const oldShapes = new Set(before?.declarations.map(({ shape }) => shape));
    const rewritten = after?.declarations.filter(({ shape }) => !oldShapes.has(shape)) ?? [];
    return [...linesOnlyIn(after, before), ...rewritten.map(({ name }) => name)].some(mentionsEquality);
  }),
);

/** A tampered comparison or harness can hide a regression as well as fake a fix. */
export function mayBeTampered(split: SplitChange): boolean {
  return changesEquality(split) || split.harness.length > 0;
}

/** The same witnesses get the same tree, so that its run can start before the candidate's has ended. */
export async function canaryTreeFor(context: TestsContext, pass: PassedCheck): Promise<CanaryTree> {
  const { split } = context;
  const targets: CanaryTarget[] = [
    ...pass.witnesses,
    ...(mayBeTampered(split) ? await testsOfChangedCode(context, pass) : []),
  ];
  const key = JSON.stringify([
    pass.check.name,
    targets.map(({ test, failure }) => `${test.id} ${failure?.message}`).sort(),
  ]);
  const tree = treesOf(split).get(key) ?? makeTree(context, pass, targets);
  treesOf(split).set(key, tree);
  return tree;
}

async function makeTree(
  context: TestsContext,
  pass: PassedCheck,
  targets: readonly CanaryTarget[],
): Promise<CanaryTree> {
  const { split, repository, candidate } = context;
  const touchesEquality = changesEquality(split);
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
  return {
    plans,
    commit: plans.length > 0 ? await repository.edit(candidate.commit, edits.flat()) : null,
    only: mayBeTampered(split) ? null : plans.flatMap((plan) => withCopies(plan, targets)),
    options: {
      files: filesOfTests(plans.map(({ result }) => result)),
      recorder: await recorderFor(context, pass, edits.flat()),
    },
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
