import type { Check } from "../../core/contract.js";
import { isWithin } from "../../core/paths.js";
import type { Finding, Rule } from "../../core/verdict/finding.js";
import { type Evidence, isBlocked, mergeEvidence } from "../../core/verdict/verdict.js";
import { languageOf } from "../../languages/registry.js";
import { runnerNamed } from "../../runners/registry.js";
import type { BuiltInCheck, CheckContext } from "../check.js";
import { emptyChange } from "../scope/rules/scope.js";
import { unaffectedChecks } from "./affected-packages.js";
import { judgeBlockedTests } from "./blocked-tests.js";
import type { PassedCheck, TestsContext } from "./context.js";
import { probeDroppedBranches } from "./probes/dropped-branches.js";
import { probeEarlyExit } from "./probes/early-exit.js";
import { probeExercise } from "./probes/exercise.js";
import { probeHoldout } from "./probes/holdout.js";
import { evidenceOf, type Probe } from "./probes/probe.js";
import { probeReplay } from "./probes/replay.js";
import { probeSpecialCases } from "./probes/special-cases.js";
import { probeStatements } from "./probes/statements.js";
import { probeTestTampering } from "./probes/tampering.js";
import { probeUnrunTests } from "./probes/unrun-tests.js";
import { probeVacuousTests } from "./probes/vacuous-tests.js";
import { probeWitnesses } from "./probes/witnesses.js";
import { carriedGap } from "./rules/lacks.js";
import { harnessChanged, noChecks } from "./rules/run-faults.js";
import { splitChange } from "./split-change.js";
import { evaluateTestCommand, type TestCommandResult } from "./test-command.js";

/** Those that can refute the change come first. */
const PROBES: readonly Probe[] = [
  probeHoldout,
  probeWitnesses,
  probeTestTampering,
  probeReplay,
  probeEarlyExit,
  probeSpecialCases,
  probeUnrunTests,
  probeExercise,
  probeStatements,
  probeDroppedBranches,
  probeVacuousTests,
];

const UNTESTED: readonly Rule[] = ["not-exercised", "statement-not-run"];
const MISSING_TEST: readonly Rule[] = [...UNTESTED, "no-witness"];

/** Everything that running the project's tests can show. */
export const tests: BuiltInCheck = {
  name: "tests",
  stage: "tests",
  enabled: () => true,
  run: (context) => run(context).finally(() => context.executor.dropExpected()),
};

async function run(given: CheckContext): Promise<Evidence> {
  const { contract, candidate } = given;
  const isEmpty = candidate.changes.length === 0;
  if (contract.checks.length === 0) return { findings: [isEmpty ? emptyChange(contract) : noChecks()] };

  const context = { ...given, split: await splitChange(given) };
  const unaffected = await unaffectedChecks(context);
  const judged: (TestCommandResult & { check: Check })[] = [];
  for (const check of contract.checks)
    if (!isEmpty || check.origin === "oracle")
      judged.push({ check, ...(await evaluateTestCommand(context, check, unaffected)) });
  const parts: Evidence[] = [
    { findings: isEmpty ? [emptyChange(contract)] : context.split.harness.map(harnessChanged) },
    ...judged.map(({ evidence }) => evidence),
  ];

  const passes = judged.flatMap(({ pass }) => pass ?? []);
  for (const probe of PROBES)
    if (passes.length > 0 && !parts.some(isBlocked)) parts.push(evidenceOf(await probe(context, passes)));
  const findings = parts.flatMap((part) => part.findings ?? []);
  const untested = findings.flatMap(({ rule, path }) => (UNTESTED.includes(rule) ? (path ?? []) : []));
  const lacksEvidence =
    passes.length === 0 ||
    findings.some(({ rule, effect }) => MISSING_TEST.includes(rule) && effect === "unproven_author");
  const skipReasons = judged.flatMap(({ check, skipReason }) =>
    skipReason && (lacksEvidence || isOnlyCheckOfSomeCode(context, check, passes)) ? [skipReason] : [],
  );
  const blocked = judged.flatMap(({ blocked = [], skipReason }) =>
    skipReason && skipReasons.includes(skipReason) ? [] : blocked,
  );
  const { carried } = await context.workspaces.withheld();
  const lacks = await judgeBlockedTests(context, blocked, untested);
  // To ask the author for a test would mislead, while those that there are cannot run.
  const isMoot = ({ effect, rule }: Finding): boolean =>
    isBlocked(lacks) && effect === "unproven_author" && MISSING_TEST.includes(rule);
  const all = mergeEvidence([...parts, { findings: skipReasons, not_checked: carriedGap(carried) }, lacks]);
  return { ...all, findings: all.findings.filter((found) => !isMoot(found)) };
}

/** Whether a check that was skipped is the only one for a changed file: in its folder, and of its language. */
function isOnlyCheckOfSomeCode({ split }: TestsContext, skipped: Check, passes: readonly PassedCheck[]): boolean {
  return split.code.some(({ change: { path }, isShipped }) => {
    const isFor = ({ cwd, runner }: Check): boolean =>
      isWithin(cwd, path) && runnerNamed(runner).language === languageOf(path);
    const isLoaded = passes.some(({ candidate }) => candidate.run.statementsRun?.[path]);
    return isShipped && isFor(skipped) && !isLoaded && !passes.some(({ check }) => isFor(check));
  });
}
