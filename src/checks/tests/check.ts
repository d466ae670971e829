import { type Evidence, isBlocked, mergeEvidence } from "../../core/verdict/verdict.js";
import type { BuiltInCheck, CheckContext } from "../check.js";
import { emptyChange } from "../scope/rules/scope.js";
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
  probeVacuousTests,
];

/** Everything that running the project's tests can show. */
export const tests: BuiltInCheck = { name: "tests", stage: "tests", enabled: () => true, run };

async function run(given: CheckContext): Promise<Evidence> {
  const { contract, candidate } = given;
  const isEmpty = candidate.changes.length === 0;
  if (contract.checks.length === 0) return { findings: [isEmpty ? emptyChange(contract) : noChecks()] };

  const context = { ...given, split: await splitChange(given) };
  const judged: TestCommandResult[] = [];
  for (const check of contract.checks)
    if (!isEmpty || check.origin === "oracle") judged.push(await evaluateTestCommand(context, check));
  const parts = [
    { findings: isEmpty ? [emptyChange(contract)] : context.split.harness.map(harnessChanged) },
    ...judged.map(({ evidence }) => evidence),
  ];

  const passes = judged.flatMap(({ pass }) => pass ?? []);
  for (const probe of PROBES)
    if (passes.length > 0 && !parts.some(isBlocked)) parts.push(evidenceOf(await probe(context, passes)));
  const lacksEvidence =
    passes.length === 0 ||
    parts.some(({ findings }) =>
      findings?.some(
        ({ rule, effect }) =>
          ["not-exercised", "statement-not-run", "no-witness"].includes(rule) && effect === "unproven_author",
      ),
    );
  return mergeEvidence(
    lacksEvidence ? [...parts, { findings: judged.flatMap(({ skipReason }) => skipReason ?? []) }] : parts,
  );
}
