import { mistakesIn } from "../../checks/tests/mistakes.js";
import { wrongVariantsOf } from "../../checks/tests/variants.js";
import { Task } from "../../config/task-file.js";
import {
  type Backtest,
  type BacktestedCommit,
  backtestOf,
  blockingRules,
  catchesMistake,
  type Judged,
} from "../../core/backtest.js";
import { touchedPaths } from "../../core/change.js";
import type { Intent } from "../../core/contract.js";
import { UsageError } from "../../core/errors.js";
import { kindOf } from "../../core/file-kind.js";
import { fold } from "../../core/run/fold.js";
import type { RunState } from "../../core/run/run-state.js";
import { requireRepository, resolveCommit } from "../../system/git/checkout.js";
import { shortId } from "../../views/style.js";
import { type VerifyOptions, verifyExistingChange } from "../runs/verify.js";
import { type OpenProject, openProject } from "../session/project.js";
import { type Session, withSession } from "../session/session.js";

export interface BacktestOptions extends Omit<VerifyOptions, "base" | "intent" | "remediate"> {
  /** How many commits that change code or tests. The default is 20. */
  last?: number;
  /** False judges the real commits alone, in a fraction of the time. */
  variants?: boolean;
  /** Hears of each commit once it and its variants are judged. */
  onCommit?: (commit: BacktestedCommit, done: number, total: number) => void;
}

interface Step {
  commit: string;
  parent: string;
  title: string;
}

const DEFAULT_COMMITS = 20;
/** Of so many commits for each one wanted, enough will change code. */
const LOOK_BACK = 50;

/** Judges a repository's recent commits, and wrong variants made from them, to show what the verdicts would have been. */
export function backtest(options: BacktestOptions = {}): Promise<Backtest> {
  return withSession(options, async (session) => {
    const project = await openProject(session, options.repository ?? ".");
    const steps = await recentSteps(project, options.head ?? "HEAD", options.last ?? DEFAULT_COMMITS);
    const commits: BacktestedCommit[] = [];
    for (const step of steps) {
      const judged = await replay(session, project, step, options);
      commits.push(judged);
      options.onCommit?.(judged, commits.length, steps.length);
    }
    return backtestOf(commits);
  });
}

/** Along first parents, so that a merged branch counts as the one change that it was reviewed as. */
async function recentSteps({ checkout, repository }: OpenProject, head: string, count: number): Promise<Step[]> {
  const theirs = requireRepository(checkout);
  const log = await theirs.git.list(
    "log",
    "-z",
    "--first-parent",
    "--no-show-signature",
    `--max-count=${count * LOOK_BACK}`,
    "--format=%H%n%P%n%s",
    await resolveCommit(theirs, head),
  );
  const steps: Step[] = [];
  for (const entry of log) {
    const [commit = "", parents = "", title = ""] = entry.split("\n");
    const [parent] = parents.split(" ");
    const paths = parent && steps.length < count ? touchedPaths(await repository.changes(parent, commit)) : [];
    if (parent && paths.some((path) => ["shipped", "test"].includes(kindOf(path))))
      steps.push({ commit, parent, title });
  }
  // Oldest first, so that each commit's run is the next one's baseline.
  if (steps.length > 0) return steps.reverse();
  throw new UsageError(
    "no recent commit with a parent changes code or tests",
    "Name another branch with --head; in a shallow clone, `git fetch --unshallow` first.",
  );
}

async function replay(
  session: Session,
  project: OpenProject,
  { commit, parent, title }: Step,
  options: BacktestOptions,
): Promise<BacktestedCommit> {
  async function judge(base: string, head: string, intent: Intent, what: string): Promise<[Judged, RunState]> {
    const task = Task.parse({ prompt: `Backtest ${shortId(commit)}${what}`, intent });
    const { run_id, task_id, verification } = await verifyExistingChange(
      session,
      project,
      { task, overrides: options, folder: "", base: { commit: base, hasUncommittedWork: false } },
      head,
    );
    options.signal?.throwIfAborted();
    const events = await session.store.eventsOf(task_id);
    const run = fold(events);
    const exits = events.flatMap((event) =>
      event.type === "check_finished" &&
      event.purpose === "candidate" &&
      run.contract.checks.some(({ name }) => name === event.name)
        ? [event.exit_code]
        : [],
    );
    const { status, summary } = verification;
    const seconds = (Date.parse(run.last.at) - Date.parse(run.startedAt)) / 1000;
    return [
      {
        run_id,
        status,
        rules: blockingRules(verification),
        summary,
        exit_code_passes: exits.length > 0 && exits.every((code) => code === 0),
        seconds,
      },
      run,
    ];
  }

  const [real, { contract, attempts }] = await judge(parent, commit, "change", "");
  const { candidate, verification } = attempts.at(-1) ?? {};
  const variants: BacktestedCommit["variants"] = [];
  const mistakes: BacktestedCommit["mistakes"] = [];
  const judgedCommit = { commit, title, ...real, variants, mistakes };
  if (options.variants === false || !candidate || !verification) return judgedCommit;

  if (verification.witnesses.length > 0) {
    const { base, wrong } = await wrongVariantsOf(project.repository, contract, candidate, verification.witnesses);
    for (const { kind, commit: head } of wrong)
      variants.push({ kind, ...(await judge(base, head, "fix", `, wrong variant: ${kind}`))[0] });
  }
  if (verification.status === "VERIFIED") {
    for (const mistake of await mistakesIn(project.repository, contract, candidate)) {
      const [judged, run] = await judge(parent, mistake.commit, "change", `, mistake: ${mistake.kind}`);
      const wrong = run.attempts.at(-1)?.verification ?? verification;
      mistakes.push({ kind: mistake.kind, ...judged, caught: catchesMistake(mistake, verification, wrong) });
    }
  }
  return judgedCommit;
}
