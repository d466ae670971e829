import { groupBy } from "../../../core/collections.js";
import { likeness, type TestSource } from "../../../core/outline.js";
import type { TestGroup } from "./suite.js";

const SIMILAR = 0.5;
/** Beyond this many pairs, tests are matched only by what can be looked up. */
const MAX_COMPARISONS = 250_000;

/** For each old test, the same test after a rename, move, reformat or edit. A new test replaces at most one. */
export function replacementsOf(
  old: readonly TestGroup[],
  current: readonly TestGroup[],
  movedTo: (file: string | null) => string | null,
): Map<TestGroup, TestGroup> {
  const replacements = new Map<TestGroup, TestGroup>();
  const taken = new Set<TestGroup>();
  const pair = (before: TestGroup, after: TestGroup | undefined): void => {
    if (!after || replacements.has(before) || taken.has(after)) return;
    replacements.set(before, after);
    taken.add(after);
  };
  const titles = ({ source, results }: TestGroup): string[] => source?.titles ?? results[0]?.titles ?? [];
  const pairBy = (keyOf: (group: TestGroup, file: string | null) => string | undefined): void => {
    const free = groupBy(
      current.filter((group) => !taken.has(group)),
      (group) => keyOf(group, group.file),
    );
    for (const before of old) {
      const key = replacements.has(before) ? undefined : keyOf(before, movedTo(before.file));
      if (key !== undefined) pair(before, free.get(key)?.shift());
    }
  };

  const fullName = (group: TestGroup, file: string | null): unknown[] => [file, group.suites, titles(group)];
  pairBy((group, file) => JSON.stringify([...fullName(group, file), group.source?.shape]));
  pairBy((group, file) => JSON.stringify(fullName(group, file)));
  pairBy((group, file) => JSON.stringify([file, titles(group), group.source?.shape]));
  pairBy((group, file) => JSON.stringify([file, group.source ? titles(group) : group.key.slice(group.file?.length)]));
  pairBy(({ source }) => source?.shape);
  pairBy((group, file) => JSON.stringify([file, titles(group).at(-1)]));
  pairBy((group) => (group.source ? undefined : titles(group).at(-1)));

  const [left, right] = [old.filter((group) => !replacements.has(group)), current.filter((group) => !taken.has(group))];
  if (left.length * right.length > MAX_COMPARISONS) return replacements;
  const scored = left.flatMap((before) => right.map((after) => ({ before, after, score: resemblance(before, after) })));
  for (const { before, after } of scored.filter(({ score }) => score >= SIMILAR).sort((a, b) => b.score - a.score))
    pair(before, after);
  return replacements;
}

/** Two tests of one function look alike. To be one test, they must also share their title, call or data. */
function resemblance({ source: before }: TestGroup, { source: after }: TestGroup): number {
  if (!before || !after) return 0;
  if (before.titles.at(-1) === after.titles.at(-1)) return likeness(before, after) + SIMILAR / 2;
  // A title often states the expected value, and so changes with it.
  const calls = ({ assertions }: TestSource): string =>
    assertions.map(({ equality }) => equality?.actual.shape ?? "").join();
  if (calls(before).includes("(") && calls(before) === calls(after)) return SIMILAR + likeness(before, after) / 2;
  const values = new Set(after.literals.map(({ value }) => value));
  const kept = before.literals.filter(({ value }) => values.has(value)).length / before.literals.length;
  if (before.literals.length === 0) return likeness(before, after);
  return kept < SIMILAR ? 0 : (likeness(before, after) + kept) / 2 + 0.1;
}
