import { idOf, isCallable, isInside, type Located, type ModuleOutline } from "../../../core/behaviour/outline.js";
import type { Difference } from "./outcome.js";
import type { DiffPlan, DiffTarget } from "./plan.js";

type Lines = ReadonlyMap<string, ReadonlySet<number>>;

/** What comparing one target showed. */
export interface DiffResult {
  target: DiffTarget;
  inputs: number;
  /** The inputs for which the old code gave a steady result. */
  counted: number;
  /** The statements of the new code that ran, by their first lines. */
  reached: Lines;
  /** Why some input did not count. */
  obstacle: string | null;
  steadiness: "steady" | "mostly" | "unsteady";
  wasSlower: boolean;
  /** No type or recorded call said what it takes. */
  isGuessed?: boolean;
  difference: (Difference & { statements: string[] }) | null;
  /** Why the new module cannot be loaded, though the old one can. */
  unloadable?: string;
}

export function isEvidence({ counted, steadiness }: DiffResult): boolean {
  return counted > 0 && steadiness !== "unsteady";
}

/** How much of a change the comparisons so far have shown. */
export class DiffProgress {
  readonly plan: DiffPlan;
  readonly results: DiffResult[] = [];
  private readonly changedLines: Lines;
  private readonly outlines: ReadonlyMap<string, ModuleOutline>;

  constructor(plan: DiffPlan, changedLines: Lines, outlines: ReadonlyMap<string, ModuleOutline>) {
    this.plan = plan;
    this.changedLines = changedLines;
    this.outlines = outlines;
  }

  add(result: DiffResult): void {
    this.results.push(result);
  }

  /** Whether to compare a target. One that is not `nearest` is needed only for a change that nothing has reached yet. */
  needs({ role, covers }: DiffTarget): boolean {
    return (
      role === "nearest" ||
      this.plan.changed.some((change) => covers.includes(idOf(change)) && !this.isCompared(change))
    );
  }

  resultsFor(change: Located): DiffResult[] {
    return this.results.filter(({ target }) => target.covers.includes(idOf(change)));
  }

  isCompared(change: Located): boolean {
    const results = this.resultsFor(change);
    if (results.some(({ difference, unloadable }) => difference ?? unloadable)) return true;
    const edited = this.linesOf(change);
    // Where code was only removed, or only a signature changed, any of what is left will do.
    const lines = edited.length > 0 ? edited : this.statementsOf(change);
    const ran = ({ reached }: DiffResult): boolean =>
      lines.length === 0 || lines.some((line) => reached.get(change.path)?.has(line));
    return results.some((result) => isEvidence(result) && ran(result));
  }

  linesOf({ path, definition }: Located): number[] {
    return [...(this.changedLines.get(path) ?? [])]
      .filter((line) => isInside(definition.span, line))
      .sort((a, b) => a - b);
  }

  unreachedLinesOf(change: Located): number[] {
    const reaches = this.results
      .filter((result) => isEvidence(result) || result.difference)
      .map(({ reached }) => reached.get(change.path));
    return this.linesOf(change).filter((line) => !reaches.some((lines) => lines?.has(line)));
  }

  /** Whether changed lines would be left unreached if a comparison ended with these. */
  missesLinesOf(change: Located, reached: Lines): boolean {
    return this.unreachedLinesOf(change).some((line) => !reached.get(change.path)?.has(line));
  }

  private statementsOf({ path, definition }: Located): number[] {
    const statements = isCallable(definition) ? (this.outlines.get(path)?.statements ?? []) : [];
    return statements.map(([first]) => first).filter((line) => isInside(definition.span, line));
  }
}
