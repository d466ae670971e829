import { groupBy } from "../../../core/collections.js";
import { edited } from "../../../core/outline.js";
import type { Mutant } from "../../../languages/syntax/mutants.js";

export function applied(text: string, { start, end, replacement }: Mutant): string {
  return edited(text, [{ start, end, text: replacement }]);
}

/** The text with every site replaced by an expression that throws, so that just the tests that reach one fail. */
export function withTripwires(text: string, mutants: readonly Mutant[], tripwire: string): string {
  return edited(
    text,
    mutants.map(({ site }) => ({ ...site, text: tripwire })),
  );
}

/** The lines that a mutant touches, before and after. */
export function diffOf(text: string, mutant: Mutant): { before: string; after: string } {
  const start = text.lastIndexOf("\n", mutant.start) + 1;
  const end = `${text}\n`.indexOf("\n", mutant.end);
  const compact = (code: string): string => code.trim().replace(/\s+/g, (gap) => (gap.includes("\n") ? " " : gap));
  return {
    before: compact(text.slice(start, end)),
    after: compact(text.slice(start, mutant.start) + mutant.replacement + text.slice(mutant.end, end)),
  };
}

/** Every line's first mutant, then every line's second, so that a budget which runs out has still tried each line. */
export function spreadOverLines(mutants: readonly Mutant[]): Mutant[] {
  return [...groupBy(mutants, ({ path, line }) => `${path}:${line}`).values()]
    .flatMap((ofLine) => ofLine.map((mutant, turn) => ({ mutant, turn })))
    .sort((a, b) => a.turn - b.turn)
    .map(({ mutant }) => mutant);
}
