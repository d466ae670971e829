import { drawsOnChance, flakyWitness, RERUNS } from "../../../core/evidence/flakiness.js";
import { outcomesIn } from "../../../core/evidence/suite.js";
import { noWitness, type Testimony } from "../../../core/evidence/witnesses.js";
import { blocks } from "../../../core/finding.js";
import { type TestResult, titleOf } from "../../../core/test-run.js";
import { type Evidence, mergeEvidence } from "../../../core/verdict.js";
import { filesOfTests, type Matter, type Trial } from "../trial.js";
import { probeCanaries } from "./canaries.js";

/** Requires of a fix a witness that could have failed, and that gives the same answer twice. */
export async function probeWitnesses(matter: Matter, trials: readonly Trial[]): Promise<Evidence> {
  const parts: Evidence[] = [];
  const steady: Testimony[] = [];
  for (const trial of trials) {
    const { evidence, passedAgain } = await probeCanaries(matter, trial);
    parts.push(evidence);
    if (evidence.findings?.some(blocks)) return mergeEvidence(parts);
    steady.push(
      ...(matter.contract.intent === "fix" && steady.length === 0
        ? await steadyAmong(matter, trial, passedAgain)
        : trial.witnesses),
    );
  }

  const [unsteady] = trials.flatMap(({ witnesses }) => witnesses);
  if (matter.contract.intent === "fix" && steady.length === 0)
    parts.push({ findings: [unsteady ? flakyWitness(unsteady.check, unsteady.test) : noWitness()] });
  if (steady.length > 0 && steady.every(({ weak }) => weak)) {
    parts.push({
      not_checked: [
        "That the witnesses catch a wrong result: they fail on the old code only because it lacks the new API.",
      ],
    });
  }
  return mergeEvidence([
    ...parts,
    {
      witnesses: steady.map(({ check, test, source, weak }) => ({
        check: check.name,
        test: titleOf(test),
        path: source?.path ?? test.file,
        line: source?.line ?? null,
        weak,
      })),
    },
  ]);
}

async function steadyAmong(
  { bench, candidate, anatomy }: Matter,
  { check, witnesses, onOldCode }: Trial,
  passedAgain: ReadonlySet<TestResult>,
): Promise<Testimony[]> {
  const oldNames = new Set(
    anatomy.code.flatMap(({ before }) => before?.declarations.flatMap(({ names }) => names) ?? []),
  );
  const newNames = anatomy.code
    .flatMap(({ after }) => after?.declarations.flatMap(({ names }) => names) ?? [])
    .filter((name) => !oldNames.has(name));
  const isChancy = drawsOnChance(newNames) || witnesses.every(({ source }) => drawsOnChance(source?.names ?? []));

  let steady = witnesses;
  const keep = async (commit: string, purpose: string, wanted: readonly string[]): Promise<void> => {
    const outcomeOf = outcomesIn(
      await bench.probe(check, commit, purpose, { files: filesOfTests(steady.map(({ test }) => test)) }),
    );
    steady = steady.filter(({ test }) => wanted.includes(outcomeOf(test).is));
  };
  for (let round = 0; round < (isChancy ? RERUNS.chancyWitness : RERUNS.witness) && steady.length > 0; round++) {
    if (round > 0 || !steady.some(({ test }) => passedAgain.has(test)))
      await keep(candidate.commit, "witness again", ["passed"]);
    // A missing API is missing every time.
    if (steady.length > 0 && !steady.some(({ weak }) => weak))
      await keep(onOldCode, "witness on the old code again", ["failed"]);
  }
  return steady;
}
