import { groupBy } from "../../../core/collections.js";
import { edited, type Literal, type LiteralValue } from "../../../core/outline.js";
import type { TestResult } from "../../../core/verdict/test-run.js";
import { readSource, type Source } from "../../../languages/outline/outline.js";
import { keysIn } from "../../../languages/syntax/keys.js";
import { filesOfTests, type PassedCheck, type TestsContext } from "../context.js";
import { literalFor } from "../edits/copies.js";
import { nameFor } from "../rules/failures.js";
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
import { CLEAR, clearUnless, found, type ProbeResult, unreadableCode } from "./probe.js";

const MAX_SUSPICIONS = 4;

export async function probeSpecialCases(context: TestsContext, passes: readonly PassedCheck[]): Promise<ProbeResult> {
  const { split, candidate } = context;
  const keysOf = (side: "before" | "after"): ReturnType<typeof keysIn> =>
    split.code.flatMap((file) => (file[side] ? keysIn(file[side].root, file[side].inlineTests) : []));
  if (passes.every(({ witnesses }) => witnesses.length === 0)) return CLEAR;
  const keys = newKeys(keysOf("before"), keysOf("after"));
  const reasons = unreadableCode(split);
  let budget = MAX_SUSPICIONS;

  for (const pass of keys.length > 0 ? passes : []) {
    for (const [written, [witness]] of groupBy(pass.witnesses, ({ source }) => source)) {
      const file = written && (await split.read(candidate.commit, written.path));
      if (!file) reasons.push("the source of a witness could not be read");
      const suspicion = file && witness && budget >= 0 && suspicionOf(witness, file, keys);
      if (!file || !suspicion) continue;
      if (budget-- === 0) {
        reasons.push(`only the first ${MAX_SUSPICIONS} suspect witnesses were tried`);
        continue;
      }
      const holds = witness.weak ? isPlainlyKeyed(suspicion) : await onlyForTheseInputs(context, pass, file, suspicion);
      if (holds) return found(specialCased(suspicion));
      if (holds === null) reasons.push(`${nameFor(witness.test)} gave no result with other inputs`);
    }
  }
  return clearUnless("Whether the new code singles out its tests' inputs", reasons);
}

/** Runs the witness with nearby inputs, on the new code and the old. One difference clears the change. Null if it gave no result. */
async function onlyForTheseInputs(
  context: TestsContext,
  pass: PassedCheck,
  file: Source,
  suspicion: Suspicion,
): Promise<boolean | null> {
  for (const variation of variationsOf(suspicion)) {
    const onNewCode = await runVaried(context, pass, context.candidate.commit, file, suspicion, variation);
    const onOldCode = await runVaried(context, pass, pass.onOldCode, file, suspicion, variation);
    if (onNewCode.length === 0 || onOldCode.length === 0) return null;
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
  const [written, present] = [file, there].map(({ literals }) => groupBy(literals, ({ value }) => value));
  const edits = [...variation].flatMap(([input, value]) => {
    const twins = written?.get(input.value) ?? [];
    const at = present?.get(input.value)?.at(twins.findIndex(({ start }) => start === input.start) - twins.length);
    return at ? [{ ...at, text: literalFor(value, language, there.text.slice(at.start, at.end)) }] : [];
  });
  const content = edited(there.text, edits);
  const run = await executor.runTests(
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
