// The evidence in words, for the terminal, the pull request and the dashboard alike.
import { needsPerson } from "../core/run/run-state.js";
import { listed, plural } from "../core/text.js";
import { placeOf } from "../core/verdict/finding.js";
import type { RevisionSummary } from "./actions.js";
import type { FileEvidence } from "./evidence.js";
import type { RunResult } from "./result.js";
import { explainZones } from "./state-text.js";

const MAX_LINES = 10;

/** Whether the first headline gives the reasons for the risk. */
export function saysRisk({ evidence, risk }: RunResult): boolean {
  return risk.reasons.some((reason) => evidence.why.includes(reason));
}

export function headlines(result: RunResult): [label: string, sentence: string][] {
  const { evidence, risk, state, next_run_id } = result;
  const why = [evidence.why, ...explainZones(saysRisk(result) ? risk.reasons : [])].join(" ");
  return [
    [needsPerson(state) && next_run_id === null ? "Why it waits" : "Where it stands", why],
    ["Shown", evidence.shown],
    ["Not shown", evidence.not_shown],
  ];
}

/** `line` is counted in the new file. */
export function lineState({ ran, not_run }: FileEvidence, line: number): "ran" | "not run" | "unknown" {
  if (not_run.includes(line)) return "not run";
  return ran.includes(line) ? "ran" : "unknown";
}

/** Empty where none of the file's lines was watched. */
function testedLines({ ran, not_run }: FileEvidence): string {
  return [
    ran.length > 0 && `the tests ran ${plural(ran.length, "changed line")}`,
    not_run.length > 0 && `no test ran line${not_run.length > 1 ? "s" : ""} ${listed(not_run.map(String), MAX_LINES)}`,
  ]
    .filter(Boolean)
    .join("; ");
}

export function describeFile(file: FileEvidence): string {
  // The count takes in removed lines and comments, so beside what the tests ran it would read as a gap.
  return [file.status, testedLines(file) || plural(file.lines, "line")].join(", ");
}

export function describeRequest({ by, text, comments }: RevisionSummary): string[] {
  return [`${by}: ${text}`.trimEnd(), ...comments.map((comment) => `- ${placeOf(comment)}: ${comment.text}`)];
}
