import { closingLine, type IssueLink } from "../core/forge/issue.js";
import type { PullRequestText } from "../core/ports/forge.js";
import type { CiDecision } from "../core/run/ci-decision.js";
import { excerpt, fenced, firstLine, listed, plural, printable } from "../core/text.js";
import { type Finding, isBlocking, placeOf } from "../core/verdict/finding.js";
import type { Verdict } from "../core/verdict/verdict.js";
import type { ChallengeSummary } from "./challenge.js";
import { describeChallenge, describeDropped } from "./challenge-text.js";
import { testCounts } from "./check-outcome.js";
import type { Note } from "./evidence.js";
import { describeFile, describeRequest, headlines } from "./evidence-text.js";
import type { RunResult } from "./result.js";
import { seconds, shortId } from "./style.js";

const MARKS: Record<Verdict, string> = { VERIFIED: "✅", FALSIFIED: "❌", TIMED_OUT: "⏱️", UNPROVEN: "⚠️" };
// Together, these keep a summary within what a forge takes for a comment.
const MAX_ITEMS = 10;
const MAX_NOTES = 5;
const MAX_CHALLENGE_TESTS = 4;
const MAX_PROSE_CHARS = 400;
const MAX_DETAIL_CHARS = 1500;
const MAX_TITLE_CHARS = 200;
const MAX_BODY_CHARS = 65_000;

/** A run as a reviewer reads it in a comment, or in a job's summary. */
export function markdownOf(result: RunResult, admission?: CiDecision): string {
  return render(result, { admission });
}

/** `byFile` lays the findings and the witnesses out as `cbc show` does. */
function render(result: RunResult, { admission, byFile }: { admission?: CiDecision; byFile?: boolean }): string {
  const { status, summary, checks, findings, witnesses, counterexample, not_checked } = result.verification;
  const isHeld = admission?.outcome === "held";
  const rows = checks.map((check) =>
    [prose(check.name), check.status.replace("_", " "), testCounts(check), seconds(check.duration_seconds)].join(" | "),
  );
  const parts = [
    `## ${isHeld ? "✋" : MARKS[status]} ${status}${isHeld ? ", and held for a person" : ""}`,
    prose(summary),
    ...(admission && admission.outcome !== "refused" ? [`**Gate:** ${prose(admission.reason)}.`] : []),
    ...(byFile ? evidenceParts(result) : []),
    ...(rows.length > 0
      ? [["Check | Result | Tests | Time", "--- | --- | --- | --:", ...rows].map((row) => `| ${row} |`).join("\n")]
      : []),
    ...section("Findings", byFile ? [] : findings.slice(0, MAX_ITEMS).flatMap(describe), findings.length),
    ...section("Challenge", result.challenge ? challengeParts(result.challenge) : []),
    ...section("Counterexample", counterexample ? [block(counterexample)] : []),
    ...bullets(
      "Red before, green now",
      byFile ? [] : witnesses.map(({ test, weak }) => `${code(test)}${weak ? " (only because its API is new)" : ""}`),
    ),
    ...bullets(`Risk: ${result.risk.level}`, status === "VERIFIED" ? result.risk.reasons.map(prose) : []),
    ...bullets("Not checked", not_checked.map(prose)),
    ...section(
      "The agent says (not evidence)",
      !result.advisory && result.agent_summary ? [block(result.agent_summary)] : [],
    ),
    `<sub>${footer(result)}</sub>`,
  ];
  return `${parts.join("\n\n")}\n`;
}

/** The pull request of a run's change. */
export function pullRequestText(result: RunResult, attestation: string | null, issue?: IssueLink): PullRequestText {
  const { title, goal, review, actions } = result;
  const approval = actions.findLast(({ action }) => action === "approved");
  const parts = [
    ...(issue ? [closingLine(issue)] : goal.trim() === title ? [] : [block(goal)]),
    render(result, { byFile: true }).trimEnd(),
    ...(review?.answer
      ? [`**Review by ${prose(review.reviewer)}:** ${review.answer.decision}. ${prose(review.answer.summary)}`]
      : []),
    ...(approval ? [`**Approved by** ${prose(approval.by)}. ${prose(approval.reason)}`.trimEnd()] : []),
  ];
  const told = excerpt(parts.join("\n\n"), MAX_BODY_CHARS);
  const heading = firstLine(printable(title), MAX_TITLE_CHARS);
  if (attestation === null) return { title: heading, body: `${told}\n` };
  const proof =
    told.length + attestation.length > MAX_BODY_CHARS
      ? `The attestation is too long to fit here. It is among the files of run ${code(result.run_id)}.`
      : `<details><summary>Attestation</summary>\n\nSave it, check this commit out, and run \`cbc attest verify FILE\`.\n\n${fenced(attestation, "json")}\n\n</details>`;
  return { title: heading, body: `${told}\n\n${proof}\n` };
}

export function brokenLedgerMarkdown(problem: string): string {
  return `## ❌ The ledger is broken\n\nNothing in it can be relied on: ${prose(problem)}.\n`;
}

function section(title: string, parts: readonly string[], total = 0): string[] {
  const rest = total > MAX_ITEMS ? [`And ${total - MAX_ITEMS} more; \`--json\` has them all.`] : [];
  return parts.length > 0 ? [`### ${title}`, ...parts, ...rest] : [];
}

function bullets(title: string, items: readonly string[]): string[] {
  const shown = items.slice(0, MAX_ITEMS).map((item) => `- ${item}`);
  return section(title, shown.length > 0 ? [shown.join("\n")] : [], items.length);
}

function describe(finding: Finding): string[] {
  const { rule, path, message, hint, detail, old_expectation, new_expectation } = finding;
  const sides = [
    ...(old_expectation ? [old_expectation.replace(/^/gm, "- ")] : []),
    ...(new_expectation ? [new_expectation.replace(/^/gm, "+ ")] : []),
  ];
  return [
    `**${isBlocking(finding) ? "❌ " : ""}${rule}**${path ? ` in ${code(placeOf(finding))}` : ""}: ${prose(message)}`,
    ...(sides.length > 0 ? [block(sides.join("\n"), "diff")] : []),
    ...(hint ? [`> ${prose(hint)}`] : []),
    ...(detail && isBlocking(finding) ? [`<details><summary>Output</summary>\n\n${block(detail)}\n\n</details>`] : []),
  ];
}

function evidenceParts(result: RunResult): string[] {
  const { evidence, revision, verification } = result;
  const describeNote = (note: Note): string[] => {
    const finding = note.finding === null ? undefined : verification.findings[note.finding];
    if (finding) return describe({ ...finding, path: note.path });
    return [`**${note.label}**${note.path ? ` in ${code(placeOf(note))}` : ""}: ${prose(note.text)}`];
  };
  const withNotes = (heading: string, notes: readonly Note[]): string[] => [
    `#### ${heading}`,
    ...notes.slice(0, MAX_NOTES).flatMap(describeNote),
    ...(notes.length > MAX_NOTES ? [`And ${notes.length - MAX_NOTES} more.`] : []),
  ];
  const files = evidence.files
    .slice(0, MAX_ITEMS)
    .flatMap((file) => withNotes(`${code(file.path)}: ${describeFile(file)}`, file.notes));
  return [
    headlines(result)
      .map(([label, text]) => `- **${label}:** ${prose(text)}`)
      .join("\n"),
    ...section("Asked for", revision ? [block(describeRequest(revision).join("\n"))] : []),
    ...section("Files", files, evidence.files.length),
    ...(evidence.notes.length > 0 ? withNotes("Elsewhere", evidence.notes) : []),
  ];
}

function challengeParts(challenge: ChallengeSummary): string[] {
  const failing = challenge.tests.filter(({ passed }) => passed === false).slice(0, MAX_CHALLENGE_TESTS);
  const dropped = challenge.dropped.slice(0, MAX_ITEMS).map((one) => `- Dropped ${prose(describeDropped(one))}`);
  return [
    prose(describeChallenge(challenge)),
    ...failing.flatMap((test) => [
      `**Fails:** ${code(test.name)} in ${code(placeOf(test))}`,
      block(test.source),
      `<details><summary>Output</summary>\n\n${block(test.failure ?? "")}\n\n</details>`,
      ...(test.dispute ? [`> **The agent disputes it:** ${prose(test.dispute)}`] : []),
    ]),
    ...(dropped.length > 0 ? [dropped.join("\n")] : []),
  ];
}

function footer({ run_id, base, tree, intent, isolated, changed_files }: RunResult): string {
  return [
    `cbc run ${code(run_id)}`,
    `${tree ? `tree ${code(shortId(tree))}` : "no change"} against ${code(shortId(base))}, as a ${prose(intent)}`,
    `${plural(changed_files.length, "file")}${changed_files.length > 0 ? `: ${listed(changed_files.map(code), 5)}` : ""}`,
    isolated ? "isolated" : "not isolated",
  ].join(" · ");
}

function oneLine(text: string): string {
  return firstLine(printable(text).replace(/\s+/g, " "), MAX_PROSE_CHARS);
}

/** Text from a test or an agent, as text: no markup, and nothing that a forge turns into a link or a mention. */
function prose(text: string): string {
  return oneLine(text)
    .replace(/[\\`*_[\]<>|&~$!]|^[#+=-]|(?<=^\d+)[.)]/g, "\\$&")
    .replace(/[@#](?=\w)|:(?=\/\/)|\bwww(?=\.)/gi, "$&&#8203;");
}

/** GitLab obeys `fixes #7` even inside code. */
function withoutClosing(text: string): string {
  return text.replace(/\b(clos|fix|resolv|implement)(?=\w{0,3}:? +(issues? +)?\S{0,200}(#|\/)\d)/gi, "$&\u200b");
}

function code(text: string): string {
  const line = withoutClosing(oneLine(text));
  const ticks = "`".repeat(Math.max(0, ...(line.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return ticks.length > 1 ? `${ticks} ${line} ${ticks}` : `\`${line || " "}\``;
}

function block(text: string, language = "text"): string {
  return fenced(withoutClosing(excerpt(printable(text), MAX_DETAIL_CHARS)), language);
}
