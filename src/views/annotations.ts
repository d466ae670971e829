import type { CiDecision } from "../core/run/ci-decision.js";
import { excerpt, printable } from "../core/text.js";
import { type Finding, isBlocking } from "../core/verdict/finding.js";
import type { RunResult } from "./result.js";

const MAX_MESSAGE_CHARS = 2000;

export function levelOf(finding: Finding): "error" | "warning" | "note" {
  return isBlocking(finding) ? "error" : finding.effect === "note" ? "note" : "warning";
}

/** All that a finding says, as plain text. */
export function textOf({ message, old_expectation, new_expectation, hint, detail }: Finding): string {
  const lines = [
    message,
    old_expectation && `was: ${old_expectation}`,
    new_expectation && `now: ${new_expectation}`,
    hint,
    detail,
  ];
  return excerpt(printable(lines.filter(Boolean).join("\n")), MAX_MESSAGE_CHARS);
}

/** Workflow commands that GitHub and Gitea show on a pull request's lines, the gravest first. */
export function annotationsOf({ verification, risk }: RunResult, admission?: CiDecision): string {
  const lines = verification.findings.map((finding) => {
    const { rule, path, line } = finding;
    const level = levelOf(finding);
    return command(
      level === "note" ? "notice" : level,
      { title: `cbc: ${rule}`, file: path, line: path ? line : null },
      textOf(finding),
    );
  });
  if (admission?.outcome !== "held") return lines.join("");
  const advice = "It passes once someone with write access has approved this commit, and this job is run again.";
  return [
    command("error", { title: "cbc: held for a person" }, [admission.reason, ...risk.reasons, advice].join("\n")),
    ...lines,
  ].join("");
}

function command(name: string, properties: Record<string, string | number | null>, message: string): string {
  const escaped = (text: string, special: RegExp): string => printable(text).replace(special, encodeURIComponent);
  const written = Object.entries(properties).flatMap(([key, value]) =>
    value === null ? [] : [`${key}=${escaped(String(value), /[%\n:,]/g)}`],
  );
  return `::${name} ${written.join(",")}::${escaped(message, /[%\n]/g)}\n`;
}
