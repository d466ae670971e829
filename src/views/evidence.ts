// A run's evidence, laid on its diff. The terminal, the pull request and the dashboard all show this one view.
import { z } from "zod";
import { isSameTest } from "../core/challenge/facts.js";
import { FileChange } from "../core/change.js";
import { groupBy, sum } from "../core/collections.js";
import { kindOf } from "../core/file-kind.js";
import type { FactOf } from "../core/ledger/events.js";
import { reasonFor } from "../core/ledger/run-row.js";
import { protectedBy } from "../core/map/protection.js";
import { approvedBeforeRebase, lineageOf } from "../core/run/continuation.js";
import type { Attempt, RunState } from "../core/run/run-state.js";
import { listed, plural } from "../core/text.js";
import { isBlocking } from "../core/verdict/finding.js";
import { Zone, zoneOf } from "../core/verdict/zone.js";
import { capitalised } from "./style.js";

/** The gravest first. */
const Weight = z.enum(["blocks", "doubt", "info", "support"]);

const Note = z.strictObject({
  kind: z.enum(["finding", "concern", "challenge", "witness"]),
  weight: Weight,
  label: z.string(),
  path: z.string().nullable(),
  line: z.int().nullable(),
  text: z.string(),
  /** Its place among the verification's findings, which have its hint and its output. */
  finding: z.int().nullable(),
});
export type Note = z.infer<typeof Note>;

const FileEvidence = z.strictObject({
  ...FileChange.pick({ path: true, status: true, lines: true }).shape,
  /** Lines of the new file. Of one that is in neither list, it is not known whether a test ran it. */
  ran: z.array(z.int()),
  not_run: z.array(z.int()),
  notes: z.array(Note),
});
export type FileEvidence = z.infer<typeof FileEvidence>;

/** Its paths are those of the diff, from the repository's root. */
export const EvidenceSummary = z.strictObject({
  why: z.string(),
  shown: z.string(),
  not_shown: z.string(),
  /** Those that most need a look come first. */
  files: z.array(FileEvidence),
  /** Those that are on no changed file. */
  notes: z.array(Note),
});
export type EvidenceSummary = z.infer<typeof EvidenceSummary>;

/** An agent may give a rejected tree again, and a person may go back to one. What a reviewer said of it stands. */
export function reviewsOfTree(run: RunState): FactOf<"review_finished">[] {
  const tree = run.attempts.at(-1)?.candidate?.tree;
  return lineageOf(run)
    .flatMap(({ attempts }) => attempts)
    .flatMap(({ review }) => (review && review.tree === tree ? [review] : []));
}

export function evidenceOf(run: RunState): EvidenceSummary {
  const attempt = run.attempts.at(-1) ?? { number: 0, lanes: [] };
  const changes = attempt.candidate?.changes ?? [];
  const changed = new Set(changes.map(({ path }) => path));
  const notes = groupBy(notesOn(run, attempt), ({ path }) => (path !== null && changed.has(path) ? path : null));
  const watched = new Map(attempt.verification?.watched_lines?.map((lines) => [lines.path, lines]));
  const ratings = new Map(attempt.ratings?.map((rating) => [rating.path, rating]));
  const isProtected = protectedBy(run.contract.policy);

  const files = changes
    .map((change) => {
      const { path, status, lines } = change;
      const { ran = [], not_run = [] } = watched.get(path) ?? {};
      const file = { path, status, lines, ran, not_run, notes: notes.get(path) ?? [] };
      return { file, need: needOfLook(file, isProtected(path) ? "RED" : zoneOf(change, ratings).zone) };
    })
    .sort((a, b) => b.need.map((own, at) => own - (a.need[at] ?? 0)).find(Boolean) ?? 0)
    .map(({ file }) => file);
  return {
    why: why(run, attempt) + droppedEdits(run, changed),
    shown: shown(attempt, files),
    not_shown: notShown(attempt, files),
    files,
    notes: notes.get(null) ?? [],
  };
}

/** The first measure in which two files differ decides. */
function needOfLook({ path, lines, not_run, notes }: FileEvidence, zone: Zone): number[] {
  const count = (wanted: Note["weight"]): number => notes.filter(({ weight }) => weight === wanted).length;
  const kind = kindOf(path);
  const byKind = kind === "shipped" ? 2 : Number(kind !== "docs");
  return [
    count("blocks"),
    Number(zone === "RED"),
    count("doubt"),
    not_run.length,
    byKind,
    Zone.options.indexOf(zone),
    lines,
  ];
}

function notesOn(run: RunState, { verification, challenge }: Attempt): Note[] {
  const findings = (verification?.findings ?? []).map((found, finding): Note => {
    const { rule, effect, path, line, message } = found;
    const kind = rule === "challenge-fails" ? "challenge" : "finding";
    const weight = isBlocking(found) ? "blocks" : effect === "note" ? "info" : "doubt";
    return { kind, weight, label: rule, path, line, text: message, finding };
  });
  const concerns = reviewsOfTree(run)
    .flatMap(({ answer }) => answer?.concerns ?? [])
    .map(
      ({ path, line, message }): Note => ({
        kind: "concern",
        weight: "doubt",
        label: "reviewer's concern",
        path: path && pathFromRoot(run, path),
        line,
        text: message,
        finding: null,
      }),
    );
  const support = { weight: "support", finding: null } as const;
  const witnesses = (verification?.witnesses ?? []).map(({ test, path, line, weak }): Note => {
    const text = `"${test}" is red before the change${weak ? " (only because its API is new)" : ""}, and green after it.`;
    return { kind: "witness", label: "witness", path, line, text, ...support };
  });
  const passes = (run.challenge.sorted?.tests ?? [])
    .filter((test) => challenge?.results.some((result) => result.passed && isSameTest(result, test)))
    .map(
      ({ path, line, name }): Note => ({
        kind: "challenge",
        label: "challenge test",
        path,
        line,
        text: `${name} passes.`,
        ...support,
      }),
    );
  const distinct = new Map(
    [...findings, ...concerns, ...witnesses, ...passes].map((note) => [JSON.stringify(note), note]),
  );
  return [...distinct.values()].sort((a, b) => Weight.options.indexOf(a.weight) - Weight.options.indexOf(b.weight));
}

/** A reviewer works in the task's folder and reads a diff from the root, so it may name a file either way. */
function pathFromRoot({ contract, attempts }: RunState, path: string): string {
  const inFolder = `${contract.folder}/${path}`;
  return attempts.at(-1)?.candidate?.changes.some((change) => change.path === inFolder) ? inFolder : path;
}

function why(run: RunState, { verification, gateDecision, risk }: Attempt): string {
  if (run.approval && run.reason === null) return `Approved by ${run.approval.by}.`;
  const own = reasonFor(run);
  // The verdict's summary stands above this line in every view.
  const reason = (own === verification?.summary ? null : own) ?? gateDecision?.reason ?? `it is ${run.state}`;
  const isAboutRisk = reason === gateDecision?.reason && verification?.status === "VERIFIED" && risk?.level !== "low";
  const risks = isAboutRisk ? (risk?.reasons ?? []).filter((one) => !one.startsWith("GREEN")) : [];
  return sentence(risks.length > 0 ? `${reason}. Risk: ${listed(risks)}` : reason);
}

/** The diff since the approval cannot show these: an edit that conflicted is in neither of its sides. */
function droppedEdits(run: RunState, changed: ReadonlySet<string>): string {
  const approved = run.approval ? undefined : approvedBeforeRebase(run)?.attempts.at(-1)?.candidate;
  const dropped = approved?.changes.map(({ path }) => path).filter((path) => !changed.has(path)) ?? [];
  return changed.size > 0 && dropped.length > 0
    ? ` Unlike what was approved, it does not change ${listed(dropped)}.`
    : "";
}

function shown({ verification, challenge }: Attempt, files: readonly FileEvidence[]): string {
  const { checks = [], witnesses = [] } = verification ?? {};
  const passed = checks.filter(({ status }) => status === "passed");
  const tests = sum(passed.map((check) => check.tests?.passed ?? 0));
  const ran = sum(files.map((file) => file.ran.length));
  const challenges = challenge?.results.filter((result) => result.passed).length ?? 0;
  return clauses([
    passed.length > 0 && `${plural(passed.length, "check")} passed${tests > 0 ? ` (${plural(tests, "test")})` : ""}`,
    witnesses.length > 0 && `${plural(witnesses.length, "test")} went from red to green`,
    ran > 0 && `the tests ran ${plural(ran, "changed line")}`,
    challenges > 0 && `${plural(challenges, "challenge test")} passed`,
  ]);
}

function notShown({ verification }: Attempt, files: readonly FileEvidence[]): string {
  if (!verification) return "There is no verdict yet.";
  const { status, witnesses, not_checked } = verification;
  const notRun = sum(files.map((file) => file.not_run.length));
  const unwatched = files.filter(
    (file) =>
      kindOf(file.path) === "shipped" && file.status !== "deleted" && file.ran.length + file.not_run.length === 0,
  );
  return clauses(
    [
      status !== "VERIFIED" && "that the change is right",
      status === "VERIFIED" && witnesses.length === 0 && "no test tells the new code from the old",
      notRun > 0 && `no test ran ${plural(notRun, "changed line")}`,
      unwatched.length > 0 && `which lines of ${listed(unwatched.map(({ path }) => path))} ran is not known`,
      not_checked.length > 0 && `${plural(not_checked.length, "point")} could not be checked`,
    ],
    "Whether it is what you meant.",
  );
}

function clauses(parts: readonly (string | false)[], otherwise = "Nothing."): string {
  return parts.some(Boolean) ? sentence(parts.filter(Boolean).join("; ")) : otherwise;
}

function sentence(text: string): string {
  return capitalised(text).replace(/(?<![.?!])$/, ".");
}
