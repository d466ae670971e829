import { groupBy } from "../../../core/collections.js";
import { edited, type Literal, type LiteralValue } from "../../../core/outline.js";
import type { TestResult } from "../../../core/verdict/test-run.js";
import type { Evidence } from "../../../core/verdict/verdict.js";
import { readSource, type Source } from "../../../languages/outline/outline.js";
import { keysIn } from "../../../languages/syntax/keys.js";
import { filesOfTests, type PassedCheck, type TestsContext } from "../context.js";
import { literalFor } from "../edits/copies.js";
import {
  behavesAsBefore,
  isNewKeyword,
  isPlainlyKeyed,
  newKeys,
  type Suspicion,
  specialCased,
  suspicionOf,
  variationsOf,
} from "../rules/special-case.js";
import { testSourceOf } from "../rules/suite.js";

const MAX_SUSPICIONS = 4;

export async function probeSpecialCases(context: TestsContext, trials: readonly PassedCheck[]): Promise<Evidence> {
  const { split, candidate } = context;
  const keysOf = (side: "before" | "after"): ReturnType<typeof keysIn> =>
    split.code.flatMap((file) => (file[side] ? keysIn(file[side].root, file[side].inlineTests) : []));
  const keys = trials.some(({ witnesses }) => witnesses.length > 0) ? newKeys(keysOf("before"), keysOf("after")) : [];
  let budget = keys.length > 0 ? MAX_SUSPICIONS : 0;

  for (const trial of trials) {
    for (const [written, [witness]] of groupBy(trial.witnesses, ({ source }) => source)) {
      const file = written && budget > 0 ? await split.read(candidate.commit, written.path) : null;
      const suspicion = file && witness && suspicionOf(witness, file, keys);
      if (!file || !suspicion) continue;
      budget--;
      const holds = suspicion.witness.weak
        ? isPlainlyKeyed(suspicion)
        : await onlyForTheseInputs(context, trial, file, suspicion);
      if (holds) return { findings: [specialCased(suspicion)] };
    }
  }
  return {};
}

/** Runs the witness with neighbouring inputs, on the new code and the old. One difference clears the change. */
async function onlyForTheseInputs(
  context: TestsContext,
  trial: PassedCheck,
  file: Source,
  suspicion: Suspicion,
): Promise<boolean> {
  for (const variation of variationsOf(suspicion)) {
    const onNewCode = await runVaried(context, trial, context.candidate.commit, file, suspicion, variation);
    const onOldCode = await runVaried(context, trial, trial.onOldCode, file, suspicion, variation);
    if (!behavesAsBefore(onNewCode, onOldCode) || isNewKeyword(suspicion, variation, onOldCode)) return false;
  }
  return true;
}

async function runVaried(
  { split, repository, executor }: TestsContext,
  { check }: PassedCheck,
  commit: string,
  file: Source,
  { witness, source }: Suspicion,
  variation: ReadonlyMap<Literal, LiteralValue>,
): Promise<TestResult[]> {
  const { path, language } = file;
  // On the old code the file may have been adapted or spliced, so the literals are found again: by value, and by rank.
  const there = await split.read(commit, path);
  if (!there) return [];
  const twins = (outline: Source, { value }: Literal): Literal[] =>
    outline.literals.filter((literal) => literal.value === value);
  const edits = [...variation].flatMap(([input, value]) => {
    const rankFromEnd = twins(file, input).findIndex(({ start }) => start === input.start) - twins(file, input).length;
    const at = twins(there, input).at(rankFromEnd);
    return at ? [{ ...at, text: literalFor(value, language, there.text.slice(at.start, at.end)) }] : [];
  });
  const content = edited(there.text, edits);
  const run = await executor.probe(
    check,
    await repository.edit(commit, [{ path, content }]),
    "witness with other inputs",
    { files: filesOfTests([witness.test]) },
  );
  const varied = await readSource(path, content);
  const outlines = new Map(varied ? [[path, varied]] : []);
  const isTheWitness = (test: TestResult): boolean =>
    test.kind === "script" || testSourceOf(test, { outlines })?.titles.join() === source.titles.join();
  return run.tests.filter(isTheWitness);
}
