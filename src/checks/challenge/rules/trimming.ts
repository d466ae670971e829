import type { Dropped, TestId } from "../../../core/challenge/facts.js";
import { groupBy } from "../../../core/collections.js";
import { edited, encloses, type Outline, type TestSource } from "../../../core/outline.js";
import { nameOfTest } from "./observation.js";

/** A file's text without those of the challenger's tests that are not `kept`. A suite that loses all gets `filler`. */
export function withOnly(
  { path, text, tests }: Outline,
  kept: readonly TestId[],
  all: readonly Pick<Dropped, "path" | "name">[],
  filler: string,
): string {
  const among = (ids: typeof all): TestSource[] =>
    tests.filter((test) => ids.some((id) => id.path === path && id.name === nameOfTest(test)));
  const staying = among(kept);
  const cuts = among(all).filter((test) => !staying.some((own) => encloses(test, own)));
  const lastOfEmptied = [...groupBy(tests, ({ titles }) => titles.slice(0, -1).join())]
    .filter(([suite, own]) => suite !== "" && own.every((test) => cuts.includes(test)))
    .map(([, own]) => own.at(-1));
  // A test goes with the blank lines before it.
  const edits = cuts.map((test) =>
    lastOfEmptied.includes(test)
      ? { ...test, text: filler }
      : { ...test, start: text.slice(0, test.start).trimEnd().length, text: "" },
  );
  return edited(text, edits);
}
