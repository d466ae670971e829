import { idOf, type Located } from "../../../core/behaviour/outline.js";
import type { FileChange } from "../../../core/change.js";
import { sum, unique } from "../../../core/collections.js";
import { kindOf } from "../../../core/file-kind.js";
import { listed, plural } from "../../../core/text.js";
import { type Effect, type Finding, finding, isBlocking } from "../../../core/verdict/finding.js";
import type { Evidence } from "../../../core/verdict/verdict.js";
import type { StepResult } from "../../check.js";
import { type DiffProgress, type DiffResult, isEvidence } from "./progress.js";
import { differenceInWords } from "./wording.js";

export const BEHAVIOUR = "behaviour";

export interface DiffReportOptions {
  /** What was not compared because its language cannot be called. */
  languageGaps: readonly string[];
  changes: readonly FileChange[];
  /** If it is not, a difference is only shown. */
  isRequired: boolean;
}

export function reportDiff(
  progress: DiffProgress,
  { languageGaps, changes, isRequired }: DiffReportOptions,
): StepResult {
  const { plan, results } = progress;
  const differences = [...results.flatMap((result) => differenceIn(result, progress)), ...plan.gone.map(removal)];
  const missed = plan.changed.filter((change) => !progress.isCompared(change));
  const gaps = [
    ...missed.map((change) => `The behaviour of ${idOf(change)}: ${whyNotCompared(change, progress)}.`),
    ...languageGaps,
  ];
  const isBlind = gaps.length > 0 && missed.length === plan.changed.length && differences.length === 0;
  const log = results.map((result) => `${idOf(result.target.now)}: ${tally(result)}`).join("\n");
  const findings = [
    ...differences,
    ...(gaps.length > 0 && isRequired ? [gap(gaps, isBlind)] : []),
    ...summary(progress, log),
  ];
  const shown = isRequired ? findings : findings.map((one): Finding => ({ ...one, effect: "note", hint: undefined }));
  const settings = changes
    .map(({ path }) => path)
    .filter((path) => kindOf(path) === "support" && /\.(json|ya?ml|toml|csv|txt|ini)$/.test(path));
  return {
    status: isBlind ? (isRequired ? "not_run" : "skipped") : shown.some(isBlocking) ? "failed" : "passed",
    log,
    findings: shown,
    counterexample:
      results.flatMap(({ difference }) =>
        difference ? differenceInWords(difference.statements, difference) : [],
      )[0] ?? null,
    not_checked: [
      ...gaps,
      ...plan.changed.filter((change) => !missed.includes(change)).flatMap((change) => unreached(change, progress)),
      ...results.flatMap(caveatsOf),
      ...plan.notes,
      ...(settings.length > 0
        ? [`What the change to ${listed(settings)} does to behaviour: only changed code is compared.`]
        : []),
    ],
  };
}

/** Whether its inputs reached every changed statement, with the old results and nothing left open. */
export function hasRunWholeChange({ findings = [], not_checked = [] }: Evidence): boolean {
  return not_checked.length === 0 && findings.length > 0 && findings.every(({ rule }) => rule === "behaviour-compared");
}

function differenceIn({ target, difference, unloadable }: DiffResult, progress: DiffProgress): Finding[] {
  const { now } = target;
  const place = { check: BEHAVIOUR, path: now.path, line: progress.linesOf(now)[0] ?? now.definition.span[0] };
  if (unloadable) return [finding("behaviour-differs", `${now.path} can no longer be loaded: ${unloadable}`, place)];
  if (!difference) return [];
  // Callers may never pass a helper such a value, or may have changed to make up for it.
  const hasCallers = progress.results.some(
    (other) =>
      other.target.role !== "private" &&
      other.target.covers.some((id) => target.covers.includes(id)) &&
      (isEvidence(other) || other.target.covers.includes(idOf(other.target.now))),
  );
  const effect: Effect = target.role === "private" && hasCallers ? "unproven_author" : "falsifies";
  const hint =
    effect === "falsifies"
      ? "Restore the old behaviour. If the difference is meant, this is a `fix` or a `change`, and no refactor."
      : "Restore the old behaviour, or add a test that reaches this private code through a public caller.";
  return [
    finding("behaviour-differs", `${differenceInWords(difference.statements, difference)}.`, {
      ...place,
      effect,
      hint,
    }),
  ];
}

function removal({ path, definition }: Located): Finding {
  return finding("behaviour-differs", `\`${definition.name}\` was public, and is gone.`, {
    check: BEHAVIOUR,
    path,
    hint: "Keep the name, or remove it in a change of its own with the intent `delete`.",
  });
}

function gap(gaps: readonly string[], isBlind: boolean): Finding {
  const more = { check: BEHAVIOUR, detail: gaps.join("\n") };
  if (!isBlind)
    return finding("not-exercised", "The behaviour diff could compare only a part of the change.", {
      ...more,
      effect: "risk_medium",
    });
  return finding("check-not-run", `The behaviour diff could compare nothing. ${gaps[0]}`, {
    ...more,
    hint: "Type annotations, or a test that calls the code, give it inputs. Otherwise judge this with the intent `change`.",
  });
}

function whyNotCompared(change: Located, progress: DiffProgress): string {
  const results = progress.resultsFor(change);
  if (results.length === 0) return "no function that both versions have runs it";
  if (results.some(({ steadiness }) => steadiness === "unsteady"))
    return "it differs from itself, as code that reads a clock or uses random numbers does";
  if (results.some(isEvidence)) return "no input reached its changed lines";
  return results.find(({ obstacle }) => obstacle)?.obstacle ?? "no input could be made for it";
}

function unreached(change: Located, progress: DiffProgress): string[] {
  const lines = progress.unreachedLinesOf(change);
  if (lines.length === 0 || progress.resultsFor(change).some(({ difference }) => difference)) return [];
  return [
    `${change.path}, changed ${lines.length === 1 ? "line" : "lines"} ${listed(lines.map(String), 8)}: no input of the behaviour diff got there.`,
  ];
}

function caveatsOf(result: DiffResult): string[] {
  const { target, steadiness, wasSlower, isGuessed, difference } = result;
  if (difference || !isEvidence(result)) return [];
  return [
    ...(isGuessed
      ? [`Whether ${idOf(target.now)} got inputs of the right kind: it has no types, and no test calls it.`]
      : []),
    ...(steadiness === "mostly" ? [`${idOf(target.now)} on the inputs for which it differs from itself.`] : []),
    ...(wasSlower ? [`${idOf(target.now)} on very large numbers, where the new code is too slow to compare.`] : []),
  ];
}

function tally(result: DiffResult): string {
  const ending = result.difference ? "differs" : isEvidence(result) ? "the same" : "not compared";
  return `${ending}; ${plural(result.inputs, "input")}, ${result.counted} with a result`;
}

function summary(progress: DiffProgress, detail: string): Finding[] {
  const alike = progress.results.filter((result) => isEvidence(result) && !result.difference);
  if (alike.length === 0) return [];
  const count = (linesOf: (change: Located) => number[]): number =>
    unique(progress.plan.changed.flatMap((change) => linesOf(change).map((line) => `${change.path}:${line}`))).length;
  const all = count((change) => progress.linesOf(change));
  const reached = all - count((change) => progress.unreachedLinesOf(change));
  const names = listed(alike.map(({ target }) => target.now.definition.name));
  const reach = all > 0 ? `, which reached ${reached} of ${plural(all, "changed statement")}` : "";
  const message = `${names} behaved as before on ${plural(sum(alike.map(({ counted }) => counted)), "input")}${reach}.`;
  return [finding("behaviour-compared", message, { check: BEHAVIOUR, detail })];
}
