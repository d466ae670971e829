// What the latest verdict puts on a person's files.
import { type Diagnostic, DiagnosticSeverity, Range } from "vscode-languageserver";
import { groupBy } from "../../core/collections.js";
import { excerpt, printable } from "../../core/text.js";
import { type Finding, isBlocking } from "../../core/verdict/finding.js";
import type { Verification } from "../../index.js";
import type { ChangedLine } from "../../library/session/working-files.js";
import type { Badge } from "./protocol.js";

export interface Judgement {
  changed: ChangedLine[];
  /** The person's files that are not as they were judged. */
  differing: string[];
  /** The change was the person's own files, and not an agent's copy of them. */
  isOwn: boolean;
  verification: Verification;
}

const MAX_DETAIL_CHARS = 600;
/** The protocol cuts a range off at the line's end. */
const LINE_END = 10_000;

export function badgesOf(judgement: Judgement, uriOf: (path: string) => string): Badge[] {
  const { changed, differing, isOwn, verification } = judgement;
  const { status, summary } = verification;
  const isStale = differing.length > 0;
  const caveat = isOwn ? " before the last edits" : ", for an agent's change that is not in these files";
  return changed.map(({ path, line }) => ({
    uri: uriOf(path),
    line: differing.includes(path) ? 0 : line - 1,
    verdict: status,
    isStale,
    title: printable(`${status}${isStale ? caveat : ""}: ${summary}`),
  }));
}

/** By path. A finding about no one file goes to the first that changed. */
export function diagnosticsOf({ changed, differing, isOwn, verification }: Judgement): Map<string, Diagnostic[]> {
  // What is wrong with an agent's copy is no problem of the person's files.
  const findings = isOwn || differing.length === 0 ? verification.findings : [];
  const placed = findings.flatMap((finding) => {
    const path = finding.path ?? changed[0]?.path;
    return path === undefined ? [] : [{ path, finding }];
  });
  return new Map(
    [...groupBy(placed, ({ path }) => path)].map(([path, own]) => [
      path,
      own.map(({ finding }) => diagnosticOf(finding, differing.length > 0)),
    ]),
  );
}

function diagnosticOf(finding: Finding, isStale: boolean): Diagnostic {
  const { rule, message, hint, detail, old_expectation, new_expectation } = finding;
  const line = Math.max(finding.line ?? 1, 1) - 1;
  const lines = [
    isStale ? `${message} (before the last edits)` : message,
    old_expectation && `was: ${old_expectation}`,
    new_expectation && `now: ${new_expectation}`,
    hint,
    detail && isBlocking(finding) && excerpt(detail.trim(), MAX_DETAIL_CHARS),
  ];
  return {
    range: Range.create(line, 0, line, LINE_END),
    severity: isStale ? DiagnosticSeverity.Information : severityOf(finding),
    source: "cbc",
    code: rule,
    message: printable(lines.filter(Boolean).join("\n")),
  };
}

function severityOf(finding: Finding): DiagnosticSeverity {
  if (isBlocking(finding)) return DiagnosticSeverity.Error;
  return finding.effect === "note" ? DiagnosticSeverity.Information : DiagnosticSeverity.Warning;
}
