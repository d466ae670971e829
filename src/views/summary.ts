import { excerpt, printable } from "../core/text.js";
import { type Finding, isBlocking, placeOf } from "../core/verdict/finding.js";
import type { CheckSummary } from "../core/verdict/verdict.js";
import { describeChallenge, describeDropped } from "./challenge-text.js";
import { facts, nextCommands } from "./next-steps.js";
import { colouredPatch } from "./patch.js";
import type { RunResult } from "./result.js";
import { columns, indented, type Paint, type Style, seconds, titled, VERDICT_STYLE } from "./style.js";

const MAX_FINDINGS = 10;
const MAX_DETAIL_CHARS = 900;
const MAX_PATCH_LINES = 120;
const STATUS_STYLE: Record<CheckSummary["status"], Style> = {
  passed: "green",
  warned: "yellow",
  failed: "red",
  timed_out: "yellow",
  not_run: "yellow",
  skipped: "dim",
};

/** A run as a person reads it in a terminal. */
export function summaryOf(result: RunResult, paint: Paint, { withNext = true, patch = "" } = {}): string {
  const { status, summary, checks, findings, not_checked, counterexample } = result.verification;
  const section = (title: string, lines: readonly string[]): string[] => titled(title, lines, paint);
  const isJudged = status !== "UNPROVEN" || findings.length > 0;
  const more =
    findings.length > MAX_FINDINGS ? [`and ${findings.length - MAX_FINDINGS} more; --json has them all`] : [];
  return `${[
    isJudged
      ? `${paint("bold", paint(VERDICT_STYLE[status], status))}  ${printable(summary)}`
      : `${paint("bold", "No verdict yet")}  ${printable(result.title)}`,
    ...section("Goal", patch && !result.advisory ? [printable(excerpt(result.goal.trim(), MAX_DETAIL_CHARS))] : []),
    ...section("Candidates", candidateTable(result)),
    ...section("Checks", checkTable(checks, paint)),
    ...section("Findings", [
      ...findings.slice(0, MAX_FINDINGS).map((finding, index) => describe(finding, index === 0, paint)),
      ...more,
    ]),
    ...section("Challenge", challengeLines(result, paint)),
    ...section("Counterexample", counterexample ? [printable(counterexample)] : []),
    ...section(
      "Not checked",
      (isJudged ? not_checked : []).map((gap) => `- ${printable(gap)}`),
    ),
    ...section(
      "The agent says",
      result.decision === "escalate" && status !== "VERIFIED" && result.agent_summary
        ? [printable(result.agent_summary)]
        : [],
    ),
    ...section("Review", reviewLines(result)),
    ...section("Change", startOf(patch, paint)),
    columns(facts(result))
      .map(([label = "", value = ""]) => `${paint("bold", label)}  ${printable(value)}`)
      .join("\n"),
    ...section(
      "Next",
      columns(withNext ? nextCommands(result) : []).map(
        ([command = "", why = ""]) => `${paint("cyan", command)}  ${paint("dim", why)}`,
      ),
    ),
  ].join("\n\n")}\n`;
}

export function testCounts({ tests }: CheckSummary): string {
  if (!tests) return "";
  return Object.entries({ passed: tests.passed, failed: tests.failed, skipped: tests.skipped })
    .flatMap(([status, count]) => (count > 0 ? [`${count} ${status}`] : []))
    .join(", ");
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

function startOf(patch: string, paint: Paint): string[] {
  const lines = patch
    .replace(/^index .*\n--- .*\n\+\+\+ .*\n/gm, "")
    .split("\n")
    .filter(Boolean);
  const shown = lines.slice(0, MAX_PATCH_LINES).map((line) => colouredPatch(line, paint));
  return lines.length > MAX_PATCH_LINES
    ? [...shown, paint("dim", `and ${lines.length - MAX_PATCH_LINES} more lines`)]
    : shown;
}
