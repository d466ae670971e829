import { touchedPaths } from "../../core/change.js";
import { isWithin } from "../../core/paths.js";
import { excerpt, firstLine, lastLine, plural } from "../../core/text.js";
import { type Finding, finding } from "../../core/verdict/finding.js";
import type { TestRun } from "../../core/verdict/test-run.js";
import type { CheckSummary } from "../../core/verdict/verdict.js";
import { projectAt } from "../../runners/detect.js";
import type { CheckContext } from "../check.js";
import { NO_NETWORK } from "../tests/rules/lacks.js";
import { isSettingsFile, type LintJob, overWholeFolder, settingsIn } from "./jobs.js";
import { type DiagnosticWithCode, newDiagnostics } from "./rules/compare.js";
import { gaveUp, runJob } from "./run.js";

export interface LintResult {
  status: CheckSummary["status"];
  seconds: number;
  findings: Finding[];
  not_checked: string[];
  /** Whether the tool looked at a file, as far as it says. */
  covers(path: string): boolean;
}

const MAX_FINDINGS = 30;
const MAX_DETAIL_CHARS = 3000;

/** Runs a job on the candidate and, only if it has anything to say there, on the base. */
export async function compareJob(
  context: CheckContext,
  job: LintJob,
  check: string,
  isRequired: boolean,
): Promise<LintResult> {
  const { commit, findings } = await underTrustedSettings(context, job, check, isRequired);
  const run = await runJob(context, job, commit, "candidate");
  const isClean = run.outcome === "finished" && run.tests.every(({ status }) => status === "passed");
  // The base may have none of the job's files, and would then never show that the tool is broken there too.
  const baseJob = gaveUp(run) ? overWholeFolder(job) : job;
  const base =
    isClean || run.outcome !== "finished" ? null : await runJob(context, baseJob, context.contract.base, "baseline");
  const seconds = run.seconds + (base && !base.cached ? base.seconds : 0);

  const isAlwaysBroken = base && gaveUp(base) && (gaveUp(run) || job.tool);
  // A build may fetch a font, say, which the change is free to add.
  if (job.tool?.refutes && !isClean && NO_NETWORK.test(run.log))
    return {
      seconds,
      covers: () => false,
      status: "skipped",
      findings,
      not_checked: [`What ${job.name} would report: it needs the network.`],
    };
  const unusableRun =
    run.outcome !== "finished" ? run : base && (base.outcome !== "finished" || isAlwaysBroken) ? base : null;
  if (unusableRun) return { seconds, covers: () => false, ...unusable(job, unusableRun, check, isRequired, findings) };

  const refutes = ({ message, path }: Finding): boolean =>
    isRequired ||
    (job.tool?.refutes !== undefined &&
      (path === null ? gaveUp(run) : job.tool.refutes.test(message.slice(job.name.length + 2))));
  const fresh = base ? await newFindings(context, job, base, run, commit) : [];
  const read = new Set(run.tests.filter(({ kind }) => kind === "load").map(({ file }) => file));
  return {
    status: fresh.length === 0 ? "passed" : fresh.some(refutes) ? "failed" : "warned",
    seconds,
    findings: [
      ...fresh.map((found): Finding => ({ ...found, check, effect: refutes(found) ? "falsifies" : "risk_medium" })),
      ...findings,
    ],
    not_checked: [],
    covers: (path) =>
      job.tool?.listsFiles ? read.has(path) : isWithin(job.cwd, path) && (job.tool?.reads.test(path) ?? true),
  };
}

/** A change cannot loosen a linter that must pass it. A type checker's settings also say how to build, so they stand. */
async function underTrustedSettings(
  { repository, contract, candidate }: CheckContext,
  { tool, cwd }: LintJob,
  check: string,
  isRequired: boolean,
): Promise<{ commit: string; findings: Finding[] }> {
  if (!tool || tool.refutes || tool.name === "go vet") return { commit: candidate.commit, findings: [] };
  const [before, after] = await Promise.all([
    projectAt(repository, contract.base),
    projectAt(repository, candidate.commit),
  ]);
  const edited: string[] = [];
  for (const path of touchedPaths(candidate.changes).filter(
    (file) => isWithin(cwd, file) && isSettingsFile(tool, file),
  )) {
    if ((await settingsIn(before, tool, path)) !== (await settingsIn(after, tool, path))) edited.push(path);
  }
  const restored = isRequired && tool.kind === "lint" ? edited.map((path) => ({ path, from: contract.base })) : [];
  return {
    commit: await repository.edit(candidate.commit, restored),
    findings: edited.map((path) =>
      finding("harness-changed", `The change edits the settings of ${tool.name}.`, { check, path }),
    ),
  };
}

function errorIn(log: string, maxChars?: number): string {
  // A Python traceback ends with its error. A bundler starts with a banner.
  if (/^Traceback /m.test(log)) return lastLine(log);
  const [error = log] = /^.*(\berror\b|\bfailed\b).*(:\n.*|\n+.*)?/im.exec(log) ?? [];
  return firstLine(error.replace(/\s*\n+/, " "), maxChars);
}

function unusable(
  { name }: LintJob,
  { outcome, log }: TestRun,
  check: string,
  isRequired: boolean,
  others: Finding[],
): Pick<LintResult, "status" | "findings" | "not_checked"> {
  const why = {
    finished: `it fails on the base as well, with no diagnostics to compare (${errorIn(log, 120)})`,
    timed_out: "it did not end in time",
    tool_missing: "it is not installed",
    setup_failed: "its workspace could not be set up",
  }[outcome];
  if (!isRequired) return { status: "skipped", findings: others, not_checked: [`What ${name} would report: ${why}.`] };
  const rule = outcome === "timed_out" ? "timed-out" : outcome === "tool_missing" ? "tool-missing" : "setup-failed";
  const fault = finding(rule, `The required check "${check}" needs ${name}, but ${why}.`, {
    check,
    detail: excerpt(log, MAX_DETAIL_CHARS),
    hint: `See that ${name} works in the checkout, or stop requiring "${check}".`,
  });
  return { status: outcome === "timed_out" ? outcome : "not_run", findings: [fault, ...others], not_checked: [] };
}

async function newFindings(
  context: CheckContext,
  { name }: LintJob,
  base: TestRun,
  run: TestRun,
  commit: string,
): Promise<Finding[]> {
  const { repository, contract, candidate } = context;
  const renamed = new Map(candidate.changes.map(({ old_path, path }) => [old_path, path]));
  const placed = async ({ tests }: TestRun, at: string): Promise<DiagnosticWithCode[]> => {
    const texts = new Map<string, string[]>();
    const found: DiagnosticWithCode[] = [];
    for (const { file, line = 0, message = "" } of tests.filter(({ kind }) => kind === "test")) {
      if (file === null) continue;
      if (!texts.has(file)) texts.set(file, ((await repository.read(at, file)) ?? "").split("\n"));
      const path = at === contract.base ? (renamed.get(file) ?? file) : file;
      found.push({ path, line, message, code: texts.get(file)?.[line - 1] ?? "" });
    }
    return found;
  };
  const fresh = newDiagnostics(await placed(base, contract.base), await placed(run, commit));
  if (fresh.length === 0 && gaveUp(run)) {
    const detail = excerpt(run.log, MAX_DETAIL_CHARS);
    return [
      finding("new-diagnostic", `${name} fails on the change as it did not on the base: ${errorIn(run.log)}`, {
        detail,
      }),
    ];
  }
  const rest = fresh.length - MAX_FINDINGS;
  return [
    ...fresh
      .slice(0, MAX_FINDINGS)
      .map(({ path, line, message }) =>
        finding("new-diagnostic", `${name}: ${firstLine(message, 400)}`, { path, line }),
      ),
    ...(rest > 0 ? [finding("new-diagnostic", `${name} reports ${plural(rest, "more new diagnostic")}.`)] : []),
  ];
}
