import { kindOf } from "../core/file-kind.js";
import type { Language } from "../languages/language.js";
import { languageOf } from "../languages/registry.js";
import type { CheckContext } from "./check.js";

export interface ChangedLines {
  path: string;
  /** Null for a language that is not parsed. */
  language: Language | null;
  text: string;
  /** The lines that are new, counted from 1. */
  lines: Set<number>;
}

/** The shipped files of the candidate that have new lines. */
export async function changedLinesOf({ repository, contract, candidate }: CheckContext): Promise<ChangedLines[]> {
  const files: ChangedLines[] = [];
  for (const change of candidate.changes) {
    const { path } = change;
    const text = kindOf(path) === "shipped" ? await repository.read(candidate.commit, path) : null;
    if (text === null) continue;
    const lines = await repository.addedLines(contract.base, candidate.commit, change);
    if (lines.size > 0) files.push({ path, language: languageOf(path), text, lines });
  }
  return files;
}
