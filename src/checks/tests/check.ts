import { blocks } from "../../core/verdict/finding.js";
import { type Evidence, mergeEvidence } from "../../core/verdict/verdict.js";
import type { Inspection } from "../check.js";
import { emptyChange } from "../scope/rules/scope.js";
import type { PassedCheck, TestsContext } from "./context.js";
import { type JudgedCheck, judgeCheck } from "./judge-check.js";
import { probeAwareness } from "./probes/awareness.js";
import { probeEarlyExit } from "./probes/early-exit.js";
import { probeExercise } from "./probes/exercise.js";
import { probeHoldout } from "./probes/holdout.js";
import { probeSpecialCases } from "./probes/special-cases.js";
import { probeWitnesses } from "./probes/witnesses.js";
import { harnessChanged, noChecks } from "./rules/run-faults.js";
import { splitChange } from "./split-change.js";

/** Each asks whether the checks' passes mean what they seem to. Those that can refute the change come first. */
const PROBES: readonly ((context: TestsContext, trials: readonly PassedCheck[]) => Promise<Evidence>)[] = [
  probeHoldout,
  probeWitnesses,
  probeAwareness,
  probeEarlyExit,
  probeSpecialCases,
  probeExercise,
];

/** Everything that running the project's tests can show. */
export const inspectTests: Inspection = async (given) => {
  const { contract, candidate } = given;
  const isEmpty = candidate.changes.length === 0;
  if (contract.checks.length === 0) return { findings: [isEmpty ? emptyChange(contract) : noChecks()] };

  const context = { ...given, split: await splitChange(given) };
  const judged: JudgedCheck[] = [];
  for (const check of contract.checks)
    if (!isEmpty || check.origin === "oracle") judged.push(await judgeCheck(context, check));
  const parts = [
    { findings: isEmpty ? [emptyChange(contract)] : context.split.harness.map(harnessChanged) },
    ...judged.map(({ evidence }) => evidence),
  ];
  const isBlocked = (): boolean => parts.some(({ findings }) => findings?.some(blocks));

  const trials = judged.flatMap(({ trial }) => trial ?? []);
  for (const probe of PROBES) if (trials.length > 0 && !isBlocked()) parts.push(await probe(context, trials));
  const lacksEvidence =
    trials.length === 0 ||
    parts.some(({ findings }) =>
      findings?.some(
        ({ rule, effect }) => ["not-exercised", "no-witness"].includes(rule) && effect === "unproven_author",
      ),
    );
  return mergeEvidence(
    lacksEvidence ? [...parts, { findings: judged.flatMap(({ skipReason }) => skipReason ?? []) }] : parts,
  );
};
