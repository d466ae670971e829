import { blocks, type Finding, placeOf } from "../core/finding.js";
import { holdIn } from "../core/gate.js";
import { excerpt, inert, listed, plural } from "../core/text.js";
import type { CheckSummary } from "../core/verdict.js";
import type { RunResult } from "./result.js";
import { columns, indented, type Paint, type Style, seconds, VERDICT_STYLE } from "./style.js";

const MAX_FINDINGS = 10;
const MAX_DETAIL_CHARS = 900;
const STATUS_STYLE: Record<CheckSummary["status"], Style> = {
  passed: "green",
  warned: "yellow",
  failed: "red",
  timed_out: "yellow",
  not_run: "yellow",
  skipped: "dim",
};

/** A run as a person reads it in a terminal. */
export function summaryOf(result: RunResult, paint: Paint, { withNext = true } = {}): string {
  const { status, summary, checks, findings, not_checked, counterexample } = result.verification;
  const section = (title: string, lines: readonly string[]): string[] =>
    lines.length > 0 ? [`${paint("bold", title)}\n${indented(lines.join("\n"), 2)}`] : [];
  const more =
    findings.length > MAX_FINDINGS ? [`and ${findings.length - MAX_FINDINGS} more; --json has them all`] : [];
  return `${[
    `${paint("bold", paint(VERDICT_STYLE[status], status))}  ${inert(summary)}`,
    ...section("Checks", checkTable(checks, paint)),
    ...section("Findings", [
      ...findings.slice(0, MAX_FINDINGS).map((finding, index) => describe(finding, index === 0, paint)),
      ...more,
    ]),
    ...section("Counterexample", counterexample ? [inert(counterexample)] : []),
    ...section(
      "Not checked",
      not_checked.map((gap) => `- ${inert(gap)}`),
    ),
    ...section(
      "The agent says",
      result.decision === "escalate" && status !== "VERIFIED" && result.agent_summary
        ? [inert(result.agent_summary)]
        : [],
    ),
    columns(facts(result))
      .map(([label = "", value = ""]) => `${paint("bold", label)}  ${inert(value)}`)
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
      inert(check.name),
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
    inert(message),
    ...(old_expectation ? [`was: ${inert(old_expectation)}`] : []),
    ...(new_expectation ? [`now: ${inert(new_expectation)}`] : []),
    ...(hint ? [`hint: ${inert(hint)}`] : []),
    ...(withDetail && detail && blocks(finding)
      ? inert(excerpt(detail.trim(), MAX_DETAIL_CHARS))
          .split("\n")
          .map((line) => paint("dim", `│ ${line}`))
      : []),
  ];
  return (
    `${paint(blocks(finding) ? "red" : "yellow", rule)}  ${inert(placeOf(finding))}`.trimEnd() +
    `\n${indented(lines.join("\n"), 2)}`
  );
}

function facts({
  run_id,
  attempts,
  unsafe_claims,
  changed_files,
  risk,
  decision,
  decision_reason,
  usage,
  delivery,
  advisory,
  approved_by,
  verification,
}: RunResult): string[][] {
  const tokens = usage.input_tokens + usage.output_tokens;
  const effort = [
    ...(advisory ? [] : [plural(attempts, "attempt")]),
    ...(unsafe_claims > 0 ? [`${plural(unsafe_claims, "claim")} of success refuted`] : []),
    ...(tokens > 0 ? [plural(tokens, "token")] : []),
    ...(usage.cost_usd === null ? [] : [`$${usage.cost_usd.toFixed(2)}`]),
  ];
  return [
    ["Run", [run_id, ...effort].join(", ")],
    ["Changed", listed(changed_files, 6) || "nothing"],
    ...(verification.status === "VERIFIED" ? [["Risk", `${risk.level}: ${listed(risk.reasons, 4)}`]] : []),
    ...(decision ? [["Decision", `${decision.replace("_", " ")}: ${decision_reason}`]] : []),
    ...(approved_by ? [["Approved", `by ${approved_by}`]] : []),
    ...(delivery?.branch ? [["Branch", delivery.branch]] : []),
  ];
}

function nextCommands({ run_id, state, delivery, advisory, changed_files, verification }: RunResult): string[][] {
  if (changed_files.length === 0)
    return verification.status === "UNPROVEN" && !advisory && !holdIn(verification)
      ? [["cbc doctor", "check the set-up"]]
      : [];
  const read = [`cbc diff ${run_id}`, "read the change"];
  const apply = [`cbc apply ${run_id}`, "put it in your files"];
  if (advisory)
    return verification.status === "VERIFIED"
      ? [read]
      : [[`cbc show ${run_id} --logs`, "read what the checks printed"]];
  if (delivery?.branch) return [[`git merge ${delivery.branch}`, "take the commit"], apply];
  if (state === "completed") return [read, apply];
  if (state === "waiting_human" && verification.status === "VERIFIED")
    return [read, [`cbc approve ${run_id}`, "accept it"], apply];
  return [read, [`cbc show ${run_id} --logs`, "read what the checks printed"]];
}
