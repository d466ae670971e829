import type { Statement } from "../core/ledger/attestation.js";
import { printable } from "../core/text.js";
import type { Verdict } from "../core/verdict/verdict.js";
import type { RunResult } from "./result.js";
import { columns, type Paint, shortId, VERDICT_STYLE } from "./style.js";

export interface AttestationReport {
  /** It is as it was signed and about this commit, and a rerun agreed. The verdict itself may still be any. */
  valid: boolean;
  problem: string | null;
  commit: string;
  /** These three are null unless the signature holds. */
  verdict: Verdict | null;
  signer: { key_id: string; trust: "pinned" | "own" | "unknown" } | null;
  statement: Statement | null;
  rerun: RunResult | null;
  not_shown: string[];
}

const SIGNERS = { pinned: "the key that you pinned", own: "this store's key", unknown: "an unknown key" };

const oneLine = (text: string): string => printable(text).replace(/\s+/g, " ");

export function gapList(title: string, gaps: readonly string[], paint: Paint): string {
  return gaps.length === 0 ? "" : `\n${paint("bold", title)}\n${gaps.map((gap) => `  ${oneLine(gap)}\n`).join("")}`;
}

export function attestationSummary(report: AttestationReport, paint: Paint): string {
  const { problem, commit, signer, statement, rerun } = report;
  if (problem || !signer || !statement) {
    const refusal = `${paint("red", "The attestation does not hold")} for ${shortId(commit)}: ${oneLine(problem ?? "")}.\n`;
    return refusal + gapList("The rerun", rerun ? [rerun.verification.summary, ...report.not_shown] : [], paint);
  }
  const { verification, title, base, run_id, judged_at, isolated, contract_hash, terms } = statement.predicate;
  const { status, checks, not_checked } = verification;
  const facts = columns([
    ["Change", title],
    ["Signed by", `${SIGNERS[signer.trust]}, ${signer.key_id}`],
    ["Judged", `${judged_at} in run ${run_id}, ${isolated ? "isolated" : "not isolated"}`],
    ["Base", base],
    ["Contract", contract_hash],
    ["Checks", checks.map((check) => `${check.name} ${check.status}`).join(", ") || "none"],
    ...(terms.may_change_tests.length > 0 ? [["May change", terms.may_change_tests.join(", ")]] : []),
    ...(rerun ? [["Rerun", `${rerun.verification.status} again, in run ${rerun.run_id}`]] : []),
  ]);
  return [
    `${shortId(commit)} is attested as ${paint(VERDICT_STYLE[status], status)} by ${SIGNERS[signer.trust]}.\n\n`,
    ...facts.map(([name, value = ""]) => `  ${name}  ${oneLine(value)}\n`),
    gapList("Not checked by the run", not_checked, paint),
    gapList("Not shown here", report.not_shown, paint),
  ].join("");
}
