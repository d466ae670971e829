import { percentOf } from "../../core/coverage/lines.js";
import { firstLine, plural } from "../../core/text.js";
import { finding } from "../../core/verdict/finding.js";
import { type Mutant, mutantsIn } from "../../languages/syntax/mutants.js";
import { parse } from "../../languages/syntax/parse.js";
import { type ChangedLines, changedLinesCheck } from "../changed-lines.js";
import { type CheckContext, isRequired, type StepResult } from "../check.js";
import { diffOf, spreadOverLines } from "./rules/mutant.js";
import { isKilled, type MutatedFile, passingTestsFor } from "./run-mutants.js";

const check = "mutation";
const MAX_FINDINGS = 20;

/** Whether the tests notice small wrong edits of the changed lines. */
export const mutation = changedLinesCheck(check, "min_mutation_score", mutateChanges);

async function mutateChanges(context: CheckContext, changed: readonly ChangedLines[]): Promise<StepResult> {
  const { contract } = context;
  const mutated: MutatedFile[] = [];
  for (const { path, text, lines } of changed) {
    const language = context.languageWith("mutants", path);
    if (!language) continue;
    const mutants = mutantsIn(await parse(language, path, text), language.mutants, lines);
    mutated.push({ path, text, tripwire: language.mutants.tripwire, mutants });
  }
  const mutants = spreadOverLines(mutated.flatMap((file) => file.mutants));
  const textOf = ({ path }: Mutant): string => mutated.find((file) => file.path === path)?.text ?? "";
  const { killed, survivors } = await tryMutants(context, mutated, mutants, textOf);

  const tried = killed + survivors.length;
  const score = `The tests kill ${killed} of ${plural(tried, "mutant")} (${percentOf(killed, tried)}%)`;
  const minimum = contract.analysis.min_mutation_score;
  const isTooLow = minimum !== null && 100 * killed < minimum * tried;
  const hasGap = mutated.length < changed.length || (tried === 0 && mutants.length > 0);
  const unproven = hasGap && isRequired(contract, check) ? "not_run" : hasGap && tried === 0 ? "skipped" : null;
  return {
    status: isTooLow ? "failed" : (unproven ?? (survivors.length > 0 ? "warned" : "passed")),
    findings: survivors.slice(0, MAX_FINDINGS).map((mutant) => {
      const { before, after } = diffOf(textOf(mutant), mutant);
      return finding(
        "mutant-survived",
        `No test fails when \`${firstLine(before, 100)}\` becomes \`${firstLine(after, 100)}\`.`,
        {
          check,
          path: mutant.path,
          line: mutant.line,
          detail: `- ${before}\n+ ${after}`,
          ...(isTooLow && {
            effect: "falsifies",
            hint: `${score}; the policy asks for ${minimum}%. Add a test that tells the two apart.`,
          }),
        },
      );
    }),
    not_checked: [
      ...(mutants.length === 0 && mutated.length > 0 ? ["Mutants: the changed lines hold nothing to mutate."] : []),
      ...(tried < mutants.length
        ? [
            `${mutants.length - tried} of ${plural(mutants.length, "mutant")}: not run within mutation_seconds (${contract.analysis.mutation_seconds}).`,
          ]
        : []),
    ],
    log: `${score}.\n`,
  };
}

async function tryMutants(
  context: CheckContext,
  mutated: readonly MutatedFile[],
  mutants: readonly Mutant[],
  textOf: (mutant: Mutant) => string,
): Promise<{ killed: number; survivors: Mutant[] }> {
  const result = { killed: 0, survivors: [] as Mutant[] };
  const { mutation_seconds, min_mutation_score } = context.contract.analysis;
  const suites = mutants.length > 0 ? await passingTestsFor(context, mutated) : [];
  // A test that swallows errors reaches a line unseen, so only the whole suite may falsify a change.
  const whole =
    min_mutation_score === null ? [] : suites.filter(({ files }) => files).map((suite) => ({ ...suite, files: null }));
  const deadline = performance.now() + mutation_seconds * 1000;
  for (const [index, mutant] of mutants.entries()) {
    if (suites.length === 0 || (index > 0 && performance.now() > deadline)) break;
    const purpose = `mutant ${index + 1} of ${mutants.length}`;
    let verdict = await isKilled(context, suites, mutant, textOf(mutant), purpose);
    if (verdict === false && whole.length > 0)
      verdict = await isKilled(context, whole, mutant, textOf(mutant), `${purpose}, all tests`);
    if (verdict === true) result.killed++;
    else if (verdict === false) result.survivors.push(mutant);
  }
  return result;
}
