import { CircleCheck, CircleHelp, CircleX, Info, MessageSquare, Timer, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { Effect, Finding } from "../../../src/core/verdict/finding.js";
import type { RunResult } from "../../../src/views/result.js";
import { capitalised } from "../../../src/views/style.js";
import type { Look } from "../parts/badges.js";
import { Code, Facts, Prose } from "../parts/layout.js";
import { advice } from "../text/advice.js";
import type { Track } from "./tracks.js";

/** A check's finding, a reviewer's concern, or a test that speaks for the change. */
export interface Remark extends Omit<Finding, "rule" | "effect"> {
  look: Look;
  rule?: string;
  /** It holds nothing against the change. */
  isMinor?: boolean;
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

export const CONCERN: Look = ["warn", MessageSquare, "The agent reviewer"];

const remarkOf = (finding: Finding): Remark => ({
  ...finding,
  look: EFFECTS[finding.effect],
  isMinor: finding.effect === "note",
});

/** On the run's own change. */
export function remarksOnResult({ evidence, verification }: RunResult): Remark[] {
  return [...evidence.files.flatMap(({ notes }) => notes), ...evidence.notes].map((note) => {
    const { kind, label, path, line, text } = note;
    const finding = verification.findings[note.finding ?? -1];
    if (finding) return { ...remarkOf(finding), path };
    if (kind === "concern") return { look: CONCERN, path, line, message: text };
    return { look: ["good", CircleCheck, capitalised(label)], path, line, message: text, isMinor: true };
  });
}

/** On any other candidate. */
export function remarksOnTrack({ verdict, challenge, review }: Track): Remark[] {
  return [
    ...[...(verdict?.verification.findings ?? []), ...(challenge?.findings ?? [])].map(remarkOf),
    ...(review?.answer?.concerns ?? []).map((concern) => ({ ...concern, look: CONCERN })),
  ];
}

/** With `isAtLine` they stand at their place, and need not name it. */
export function Remarks({ remarks, isAtLine }: { remarks: readonly Remark[]; isAtLine?: boolean }): ReactNode {
  return remarks.map(({ look: [tone, Icon, label], rule, path, line, message, hint = "", detail, ...more }, index) => (
    <article key={index} className={`remark ${tone}${tone === "good" ? " brief" : ""}`}>
      <header>
        <span className="status">
          <Icon />
          {label}
        </span>
        {rule && <code>{rule}</code>}
        {path && !isAtLine && <code className="muted">{line === null ? path : `${path}:${line}`}</code>}
      </header>
      <p>
        <Prose>{message}</Prose>
      </p>
      {advice(hint) && (
        <p className="muted">
          <Prose>{advice(hint)}</Prose>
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
