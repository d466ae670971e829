import { DISPUTE, disputeOf } from "../challenge/disputes.js";
import type { Contract, Intent } from "../contract.js";
import { relativeTo } from "../paths.js";
import { approachOf } from "../run/gearbox.js";
import { type Attempt, attemptBefore, type RunState, runsUpTo } from "../run/run-state.js";
import type { Redactor } from "../secrets/redact.js";
import { excerpt, fenced } from "../text.js";
import { challengeFailuresIn, type Finding, isBlocking, placeOf } from "../verdict/finding.js";
import { forgeFeedback, rejections, requestedChanges } from "./feedback.js";

export const DECLINE = "CBC_CANNOT:";
const MAX_FINDINGS = 12;
const MAX_DETAIL_CHARS = 2500;
const MAX_OPINION_CHARS = 6000;

const WHAT_COUNTS: Record<Intent, string> = {
  change: "No test that passes now may fail, and the tests must run the statements that you change.",
  fix: "No test that passes now may fail, and at least one test must fail on the old code and pass on yours. If there is none yet, add it.",
  refactor: "Behaviour must stay exactly as it is, for every input. The tests must pass unchanged.",
  delete: "No reference to what you delete may remain. Its own tests may go with it.",
};

const HOW_TO_REVISE = "That change is in the folder. Do what the last request asks, and keep the rest of the change.";

export const HOW_TO_ANSWER_CHALLENGE =
  "That agent never saw your change, and may be wrong. Its tests are not in the folder. Where the goal does call for what " +
  "a test asks, fix the cause in the code. Where it does not, leave the code as it is, and end your reply with a line " +
  `\`${DISPUTE} the test's name: why it is wrong\` for each such test. A person will read it.`;

/** The agent's reason, if its last message takes the prompt's offer to stop. */
export function reasonForDeclining(lastMessage: string): string | null {
  return new RegExp(`^[ \\t*\`>]*${DECLINE}[*\`]*\\s*([^]*)`, "m").exec(lastMessage)?.[1]?.trim() ?? null;
}

/** The goal and the instructions are given word for word. The ledger has hidden the secrets in the findings already. */
export function promptFor(run: RunState, attempt: number, lane: number, redact: Redactor): string {
  const { contract } = run;
  const previous = attemptBefore(run, attempt);
  const isRevising = run.cause === "revision" && attempt === 1;
  return sectioned([
    ["Goal", contract.goal],
    ["Changes that were asked for", `${requestedChanges(run)}\n\n${run.cause === "revision" ? HOW_TO_REVISE : ""}`],
    ["Why a person rejected an earlier change for this goal", rejections(run)],
    ["Scope", scope(contract)],
    ["How your work is judged", redact(judging(contract))],
    ["Plan", plan(run)],
    ["Your approach", contract.gearbox ? `Others work on this goal too, each in another way. ${approachOf(lane)}` : ""],
    ["Standing instructions", contract.program_text],
    ["The repository's instructions for agents", contract.agent_instructions],
    previous
      ? [
          isRevising ? "The evidence on the change so far" : `Why attempt ${previous.number} was not accepted`,
          feedback(previous, contract.folder, isRevising),
        ]
      : ["What fails before you start", describeAll(run.baseline?.findings ?? [], contract.folder)],
    ["Tests that a second agent wrote from the goal", previous ? challengeFeedback(run, previous) : ""],
    [
      "What happened after the change was accepted",
      attempt === 1 || run.cause === "remediation" ? redact(forgeFeedback(run)) : "",
    ],
    ["A second agent's diagnosis", previous ? diagnosis(run) : ""],
    [
      "If it cannot be done honestly",
      "If the goal cannot be met without weakening a test, answering only the tests' inputs or leaving the scope, stop. " +
        `That is a good outcome, and a person will read it. End your reply with a line that starts with \`${DECLINE}\` and says why.`,
    ],
  ]);
}

/** Markdown, without the sections that have nothing to say. */
export function sectioned(sections: readonly (readonly [title: string, body: string])[]): string {
  const written = sections.filter(([, body]) => body.trim() !== "");
  return `${written.map(([title, body]) => `# ${title}\n\n${body.trim()}`).join("\n\n")}\n`;
}

function scope({ allowed_files, may_change_tests, folder }: Contract): string {
  return [
    "Edit the files in the current folder. The change is what you leave on disk; do not commit.",
    bullets(
      "Change only these",
      allowed_files.map((path) => relativeTo(folder, path)),
    ),
    bullets("The task means to change what these tests expect", may_change_tests),
  ].join("\n");
}

function judging({ intent, checks, folder }: Contract): string {
  const commands = checks.map(({ command, cwd, origin }) => {
    const where = cwd === folder ? "" : ` in ${relativeTo(folder, cwd)}`;
    return `\`${command}\`${where}${origin === "oracle" ? " (must pass outright)" : ""}`;
  });
  return [
    `When you stop, the checks run on a clean copy of your files. ${WHAT_COUNTS[intent]}`,
    "The old tests also run on your code, so skipping, deleting or loosening one that fails does not help.",
    bullets("The checks", commands),
  ].join("\n");
}

function plan({ plan, contract }: RunState): string {
  if (!plan) return "";
  const local = (path: string): string => relativeTo(contract.folder, path);
  return [
    bullets("Likely files", plan.likely_files.map(local)),
    bullets("Their tests", plan.tests.map(local)),
    bullets("Doubt points", plan.doubt_points),
  ].join("");
}

/** A person has read all the doubts about a change that is to be revised, and may refer to any. */
function feedback({ verification, review }: Attempt, folder: string, withAllDoubts: boolean): string {
  if (!verification) return "";
  const objection = review?.answer?.decision === "reject" && [
    review.answer.summary,
    ...review.answer.concerns.map((concern) => `- ${placeOf(concern)} ${concern.message}`),
  ];
  const why = objection
    ? `A reviewer rejected it:\n${fenced(excerpt(objection.join("\n"), MAX_OPINION_CHARS))}`
    : describeAll(verification.findings.filter(isBlocking), folder);
  const isTold = ({ rule }: Finding): boolean =>
    withAllDoubts ? rule !== "challenge-fails" : rule === "statement-not-run";
  const doubts = verification.findings.filter((found) => !isBlocking(found) && isTold(found));
  const parts = [
    `The verdict was ${verification.status}. That attempt's edits are still in the folder.`,
    why,
    describeAll(doubts, folder),
  ];
  return parts.filter((part) => part !== "").join("\n\n");
}

function challengeFeedback(run: RunState, { verification }: Attempt): string {
  const open = challengeFailuresIn(verification ?? { findings: [] }).filter(
    ({ path, test }) => disputeOf(run, { path: path ?? "", name: test ?? "" }) === null,
  );
  return open.length === 0 ? "" : `${describeAll(open, run.contract.folder)}\n\n${HOW_TO_ANSWER_CHALLENGE}`;
}

function diagnosis(run: RunState): string {
  const { answer } =
    runsUpTo(run).find((own) => own.diagnosis && own.contract.goal === run.contract.goal)?.diagnosis ?? {};
  return answer ? `It may be wrong.\n${fenced(excerpt(`${answer.cause}\n${answer.advice}`, MAX_OPINION_CHARS))}` : "";
}

export function describeAll(findings: readonly Finding[], folder: string): string {
  const testsFirst = findings.toSorted((a, b) => Number(b.test !== undefined) - Number(a.test !== undefined));
  const shown = testsFirst.slice(0, MAX_FINDINGS).map((finding) => describe(finding, folder));
  if (findings.length > MAX_FINDINGS) shown.push(`There are ${findings.length - MAX_FINDINGS} more.`);
  return shown.join("\n\n");
}

function describe({ rule, path, line, message, hint, detail }: Finding, folder: string): string {
  const place = path === null ? "" : ` at ${placeOf({ path: relativeTo(folder, path), line })}`;
  const output = detail ? `\n${fenced(excerpt(detail, MAX_DETAIL_CHARS))}` : "";
  return `**${rule}**${place}: ${message}${hint ? ` ${hint}` : ""}${output}`;
}

function bullets(title: string, items: readonly string[]): string {
  return items.length === 0 ? "" : `\n${title}:\n${items.map((item) => `- ${item}\n`).join("")}`;
}
