import { CircleHelp, CircleX, Info, MessageSquare, Timer, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { Effect, Finding } from "../../../src/core/verdict/finding.js";
import type { Look } from "../parts/badges.js";
import { Code, Facts, Prose } from "../parts/layout.js";
import type { Track } from "./tracks.js";

/** A check's finding, or a reviewer's concern. */
export interface Remark extends Omit<Finding, "rule" | "effect"> {
  look: Look;
  rule?: string;
}

const EFFECTS: Record<Effect, Look> = {
  falsifies: ["bad", CircleX, "Refutes"],
  times_out: ["warn", Timer, "Timed out"],
  unproven_author: ["warn", CircleHelp, "Unproven"],
  unproven_operator: ["warn", CircleHelp, "Unproven"],
  risk_high: ["warn", TriangleAlert, "High risk"],
  risk_medium: ["warn", TriangleAlert, "Medium risk"],
  note: ["plain", Info, "Note"],
};

export function remarksOn({ verdict, challenge, review }: Track): Remark[] {
  const findings = [...(verdict?.verification.findings ?? []), ...(challenge?.findings ?? [])];
  return [
    ...findings.map((finding) => ({ ...finding, look: EFFECTS[finding.effect] })),
    ...(review?.answer?.concerns ?? []).map(
      (concern): Remark => ({ ...concern, look: ["busy", MessageSquare, "Reviewer"] }),
    ),
  ];
}

export function Remarks({ remarks }: { remarks: readonly Remark[] }): ReactNode {
  return remarks.map(({ look: [tone, Icon, label], rule, path, line, message, hint, detail, ...more }, index) => (
    <article key={index} className={`remark ${tone}`}>
      <header>
        <span className="status">
          <Icon />
          {label}
        </span>
        <code>{rule}</code>
        {path && <code className="muted">{line === null ? path : `${path}:${line}`}</code>}
      </header>
      <p>
        <Prose>{message}</Prose>
      </p>
      {hint && (
        <p className="muted">
          <Prose>{hint}</Prose>
        </p>
      )}
      {(more.old_expectation ?? more.new_expectation) && (
        <Facts facts={{ Was: <code>{more.old_expectation}</code>, Now: <code>{more.new_expectation}</code> }} />
      )}
      {[...(detail ? [{ name: "Output", detail }] : []), ...(more.attachments ?? [])].map((attached) => (
        <details key={attached.name}>
          <summary>{attached.name}</summary>
          <Code label={attached.name}>{attached.detail}</Code>
        </details>
      ))}
    </article>
  ));
}
