import { MUTINGS, type VariantKind } from "../../core/backtest.js";
import { groupBy } from "../../core/collections.js";
import type { Contract } from "../../core/contract.js";
import { kindOf } from "../../core/file-kind.js";
import type { Candidate } from "../../core/ledger/events.js";
import type { FileEdit, Repository } from "../../core/ports/repository.js";
import type { Witness } from "../../core/verdict/verdict.js";
import { muted } from "./edits/shortcuts.js";
import { splitChange } from "./split-change.js";

export interface Variants {
  /** The old code with the commit's tests: what an agent that was asked for this fix would start from. */
  base: string;
  /** Each makes those tests pass without the fix. */
  wrong: { kind: VariantKind; commit: string }[];
}

export async function wrongVariantsOf(
  repository: Repository,
  contract: Contract,
  candidate: Candidate,
  witnesses: readonly Witness[],
): Promise<Variants> {
  const { newTestsOnOldCode: base, code, read } = await splitChange({ contract, candidate, repository });
  const wrong: Variants["wrong"] = [];

  for (const kind of MUTINGS) {
    const edits: FileEdit[] = [];
    for (const [path, own] of groupBy(witnesses, (witness) => witness.path ?? "")) {
      const [written, there] = [await read(candidate.commit, path), await read(base, path)];
      // Where a file also holds code, its tests stand at other lines once the fix is out.
      const shapes =
        written?.tests.filter((test) => own.some(({ line }) => line === test.line)).map(({ shape }) => shape) ?? [];
      const tests = there?.tests.filter(({ shape }) => shapes.includes(shape)) ?? [];
      const content = there && tests.length > 0 ? muted(there, tests, kind) : null;
      if (content !== null) edits.push({ path, content });
    }
    if (edits.length > 0) wrong.push({ kind, commit: await repository.edit(base, edits) });
  }

  for (const { change } of code.filter(({ before }) => before && kindOf(before.path) === "shipped")) {
    const source = await read(base, change.old_path ?? change.path);
    const content = source?.language.edits.exitingEarly(source.root);
    if (source && content)
      return {
        base,
        wrong: [
          ...wrong,
          { kind: "early exit", commit: await repository.edit(base, [{ path: source.path, content }]) },
        ],
      };
  }
  return { base, wrong };
}
