import { excerpt, printable } from "../core/text.js";
import { type Finding, isBlocking, placeOf } from "../core/verdict/finding.js";
import type { CheckSummary } from "../core/verdict/verdict.js";
import { annotatedPatch } from "./annotated-patch.js";
import { describeChallenge, describeDropped } from "./challenge-text.js";
import { testCounts } from "./check-outcome.js";
import type { FileEvidence, Note } from "./evidence.js";
import { describeFile, describeRequest, headlines } from "./evidence-text.js";
import { facts, isSecondLook, nextCommands } from "./next-steps.js";
import type { RunResult } from "./result.js";
import { columns, indented, type Paint, type Style, seconds, titled, VERDICT_STYLE } from "./style.js";

const MAX_FINDINGS = 10;
const MAX_FILES = 20;
const MAX_DETAIL_CHARS = 900;
const MAX_CLAIM_CHARS = 4000;
const MAX_PATCH_LINES = 120;
const STATUS_STYLE: Record<CheckSummary["status"], Style> = {
  passed: "green",
  warned: "yellow",
  failed: "red",
  timed_out: "yellow",
  not_run: "yellow",
  skipped: "dim",
};

/** A run as a person reads it in a terminal. With its patch, the evidence is laid out file by file. */
export function summaryOf(
  result: RunResult,
  paint: Paint,
  { withNext = true, patch = "", sinceReview = "" } = {},
): string {
  const { status, summary, checks, findings, not_checked, counterexample } = result.verification;
  const section = (title: string, lines: readonly string[]): string[] => titled(title, lines, paint);
  const isJudged = status !== "UNPROVEN" || findings.length > 0;
  return `${[
    isJudged
      ? `${paint("bold", paint(VERDICT_STYLE[status], status))}  ${printable(summary)}`
      : `${paint("bold", "No verdict yet")}  ${printable(result.title)}`,
    ...section("Goal", patch && !result.advisory ? [printable(excerpt(result.goal.trim(), MAX_DETAIL_CHARS))] : []),
    ...(patch ? [labelled(headlines(result), paint)] : []),
    ...section("Asked for", result.revision ? describeRequest(result.revision).map(printable) : []),
    ...section("Since the last review", patch && result.last_read_run_id ? patchLines(sinceReview, result, paint) : []),
    ...section("Files", patch ? fileLines(result, paint) : []),
    ...section("Candidates", candidateTable(result)),
    ...section("Checks", checkTable(checks, paint)),
    ...section("Findings", patch ? [] : findingLines(findings, paint)),
    ...section("Challenge", challengeLines(result, paint)),
    ...section("Counterexample", counterexample ? [printable(counterexample)] : []),
    ...section(
      "Not checked",
      (isJudged ? not_checked : []).map((gap) => `- ${printable(gap)}`),
    ),
    ...section(
      "The agent says (its own claim, which nothing has checked)",
      result.agent_summary && (patch || result.decision === "escalate" || result.controls.includes("approve"))
        ? [printable(excerpt(result.agent_summary, MAX_CLAIM_CHARS))]
        : [],
    ),
    ...section("Review", reviewLines(result).slice(0, patch ? 1 : undefined)),
    ...section("Change", patch && !isSecondLook(result) ? patchLines(patch, result, paint) : []),
    labelled(facts(result, patch !== ""), paint),
    ...section(
      "Next",
      columns(withNext ? nextCommands(result) : []).map(
        ([command = "", why = ""]) => `${paint("cyan", command)}  ${paint("dim", why)}`,
      ),
    ),
  ].join("\n\n")}\n`;
}

function labelled(rows: readonly (readonly string[])[], paint: Paint): string {
  return columns(rows)
    .map(([label = "", value = ""]) => `${paint("bold", label)}  ${printable(value)}`)
    .join("\n");
}

function firstOf<T>(items: readonly T[], limit: number, describeItem: (item: T, index: number) => string): string[] {
  const more = items.length > limit ? [`and ${items.length - limit} more; --json has them all`] : [];
  return [...items.slice(0, limit).map(describeItem), ...more];
}

function findingLines(findings: readonly Finding[], paint: Paint): string[] {
  return firstOf(findings, MAX_FINDINGS, (finding, index) => describe(finding, index === 0, paint));
}

function fileLines({ evidence, verification }: RunResult, paint: Paint): string[] {
  const describeNote = (note: Note): string => {
    const finding = note.finding === null ? undefined : verification.findings[note.finding];
    if (finding) return describe({ ...finding, path: note.path }, note.finding === 0, paint);
    const heading = `${paint(note.weight === "support" ? "green" : "yellow", note.label)}  ${printable(placeOf(note))}`;
    return `${heading.trimEnd()}\n${indented(printable(excerpt(note.text, MAX_DETAIL_CHARS)), 2)}`;
  };
  const withNotes = (heading: string, notes: readonly Note[]): string =>
    [heading, ...firstOf(notes, MAX_FINDINGS, describeNote).map((text) => indented(text, 2))].join("\n");
  const describeWhole = (file: FileEvidence): string =>
    withNotes(`${paint("bold", printable(file.path))}  ${describeFile(file)}`, file.notes);
  return [
    ...firstOf(evidence.files, MAX_FILES, describeWhole),
    ...(evidence.notes.length > 0 ? [withNotes(paint("bold", "Elsewhere"), evidence.notes)] : []),
  ];
}

function checkTable(checks: readonly CheckSummary[], paint: Paint): string[] {
  const rows = columns(
    checks.map((check) => [
      printable(check.name),
      check.status.replace("_", " "),
      seconds(check.duration_seconds),
      testCounts(check),
    ]),
  );
  return rows.map(([name, status = "", ...rest], index) =>
    [name, paint(STATUS_STYLE[checks[index]?.status ?? "skipped"], status), ...rest].join("  ").trimEnd(),
  );
}

function describe(finding: Finding, withDetail: boolean, paint: Paint): string {
  const { rule, message, hint, detail, old_expectation, new_expectation } = finding;
  const lines = [
    printable(message),
    ...(old_expectation ? [`was: ${printable(old_expectation)}`] : []),
    ...(new_expectation ? [`now: ${printable(new_expectation)}`] : []),
    ...(hint ? [`hint: ${printable(hint)}`] : []),
    ...(withDetail && detail && isBlocking(finding) ? quoted(detail, paint) : []),
  ];
  return (
    `${paint(isBlocking(finding) ? "red" : "yellow", rule)}  ${printable(placeOf(finding))}`.trimEnd() +
    `\n${indented(lines.join("\n"), 2)}`
  );
}

function quoted(text: string, paint: Paint): string[] {
  return printable(excerpt(text.trimEnd().replace(/^\s*\n/, ""), MAX_DETAIL_CHARS))
    .split("\n")
    .map((line) => paint("dim", `│ ${line}`));
}

/** Each failing test, with what the builder says against it. What it expected and got is among the findings. */
function challengeLines({ challenge }: RunResult, paint: Paint): string[] {
  if (!challenge) return [];
  const failing = challenge.tests.filter(({ passed }) => passed === false).slice(0, MAX_FINDINGS);
  const dropped = challenge.dropped.slice(0, MAX_FINDINGS).map((one) => `Dropped ${printable(describeDropped(one))}`);
  return [
    printable(describeChallenge(challenge)),
    ...failing.flatMap((test) => [
      `${paint("yellow", "fails")}  ${printable(placeOf(test))}`,
      ...[
        ...quoted(test.source, paint),
        ...(test.dispute ? [`The agent disputes it: ${printable(test.dispute)}`] : []),
      ].map((line) => indented(line, 2)),
    ]),
    ...dropped.map((line) => paint("dim", line)),
  ];
}

function candidateTable({ candidates }: RunResult): string[] {
  const rows = candidates.map(({ lane, agent, verdict, outcome, selected }) => [
    `${lane}`,
    printable(agent),
    verdict ?? outcome?.replace("_", " ") ?? "at work",
    selected ? "selected" : "",
  ]);
  return rows.length > 1 ? columns(rows).map((row) => row.join("  ").trimEnd()) : [];
}

function reviewLines({ review }: RunResult): string[] {
  if (!review) return [];
  const { reviewer, answer, problem } = review;
  if (!answer) return [printable(`None from ${reviewer}: ${problem}`)];
  const concerns = answer.concerns.map(
    (concern) => `- ${[placeOf(concern), concern.message].filter(Boolean).join(": ")}`,
  );
  return [`${reviewer} ${answer.decision}s: ${answer.summary}`, ...concerns].map((line) =>
    printable(excerpt(line, MAX_DETAIL_CHARS)),
  );
}

function patchLines(patch: string, { evidence }: RunResult, paint: Paint): string[] {
  const lines = annotatedPatch(patch, evidence.files, paint);
  const more = lines.length > MAX_PATCH_LINES ? [paint("dim", `and ${lines.length - MAX_PATCH_LINES} more lines`)] : [];
  return lines.length === 0 ? ["Nothing."] : [...lines.slice(0, MAX_PATCH_LINES), ...more];
}
