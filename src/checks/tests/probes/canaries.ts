import { randomBytes } from "node:crypto";
import { groupBy } from "../../../core/collections.js";
import { encloses } from "../../../core/outline.js";
import { listed } from "../../../core/text.js";
import type { Finding } from "../../../core/verdict/finding.js";
import { hasPassed, type TestResult } from "../../../core/verdict/test-run.js";
import { languageOf } from "../../../languages/registry.js";
import { filesOfTests, type PassedCheck, type TestsContext } from "../context.js";
import { withCanaries } from "../edits/copies.js";
import { type CanaryPlan, type CanaryTarget, canaryOutcome, mentionsEquality, planCanary } from "../rules/canary.js";
import { nameFor } from "../rules/failures.js";
import { groupsOf } from "../rules/suite.js";
import { outlinesAt } from "../split-change.js";
import { whyUnfinished } from "./probe.js";

const MAX_TESTS = 25;

/** Runs copies of the witnesses that must fail. `reasons` say why it could not; `passedAgain` holds those whose unchanged copy passed. */
export async function probeCanaries(
  context: TestsContext,
  pass: PassedCheck,
): Promise<{ findings: Finding[]; reasons: string[]; passedAgain: Set<TestResult> }> {
  const { split, repository, candidate, executor } = context;
  const { check, witnesses } = pass;
  const touchesEquality = split.code.some(({ before, after }) => {
    const [oldLines, oldShapes] = [
      new Set(before?.text.split("\n")),
      new Set(before?.declarations.map(({ shape }) => shape)),
    ];
    const newLines = after?.text.split("\n").filter((line) => !oldLines.has(line)) ?? [];
    const rewritten = after?.declarations.filter(({ shape }) => !oldShapes.has(shape)) ?? [];
    return [...newLines, ...rewritten.map(({ name }) => name)].some(mentionsEquality);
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
  const run =
    plans.length > 0
      ? await executor.runTests(check, await repository.edit(candidate.commit, edits.flat()), "canary", { files })
      : null;
  const outcomes = plans.flatMap((plan) => (run ? [{ result: plan.result, ...canaryOutcome(check, plan, run) }] : []));

  const witnessTests = witnesses.filter(({ test }) => test.kind === "test");
  const hasCanary = witnessTests.length === 0 || outcomes.some(({ is }) => is !== "no copy");
  const unfinished = run ? whyUnfinished(run) : [];
  const noCopy = `no such copy could be made of ${listed(witnessTests.map(({ test }) => nameFor(test)))}`;
  return {
    findings: outcomes.flatMap((outcome) => (outcome.is === "passed" ? [outcome.finding] : [])),
    reasons: unfinished.length > 0 || hasCanary ? unfinished : [noCopy],
    passedAgain: new Set(
      outcomes.flatMap((outcome) => (outcome.is !== "passed" && outcome.passedAgain ? [outcome.result] : [])),
    ),
  };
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
