// What the coverage and mutation checks share: each scores the tests on the lines that a change adds.

import type { Analysis } from "../core/analysis.js";
import { kindOf } from "../core/file-kind.js";
import type { BuiltInCheck, CheckContext, StepResult } from "./check.js";
import { judgeCommand } from "./lint/check.js";

export interface ChangedLines {
  path: string;
  text: string;
  /** The lines that are new, counted from 1. */
  lines: Set<number>;
}

/** A declared command takes the place of our own measurement, unless the policy sets a minimum score. */
export function changedLinesCheck(
  name: "coverage" | "mutation",
  minimum: keyof Analysis,
  measure: (context: CheckContext, files: readonly ChangedLines[]) => Promise<StepResult>,
): BuiltInCheck {
  return {
    name,
    stage: name,
    enabled: ({ analysis }) => analysis[name].enabled,
    async run(context) {
      const { analysis } = context.contract;
      const isMeasured = analysis[name].command === null || analysis[minimum] !== null;
      const step = { purpose: "the changed lines", run: async () => measure(context, await changedLinesOf(context)) };
      return { ...(await judgeCommand(context, name)), steps: isMeasured ? [step] : [] };
    },
  };
}

/** The shipped files of the candidate that have new lines. */
async function changedLinesOf({ repository, contract, candidate }: CheckContext): Promise<ChangedLines[]> {
  const files: ChangedLines[] = [];
  for (const change of candidate.changes) {
    const { path } = change;
    const text = kindOf(path) === "shipped" ? await repository.read(candidate.commit, path) : null;
    if (text === null) continue;
    const lines = await repository.addedLines(contract.base, candidate.commit, change);
    if (lines.size > 0) files.push({ path, text, lines });
  }
  return files;
}
