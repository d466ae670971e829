import { idOf, statementAt } from "../../core/behaviour/outline.js";
import { unique } from "../../core/collections.js";
import { firstLine } from "../../core/text.js";
import type { CheckContext } from "../check.js";
import {
  type CallEnvironment,
  type CallSession,
  timeBudget,
  withCallSession,
  withRunnerOnDemand,
} from "./call-session.js";
import { statementsFor } from "./calls.js";
import type { CodeChanges } from "./changes.js";
import { suggestedDifferences } from "./crosshair.js";
import { HarnessError } from "./harness.js";
import { recordCalls } from "./recording.js";
import { hiddenNames, renamingFor } from "./renames.js";
import { DiffTester } from "./rules/comparison.js";
import type { ScenarioRunner } from "./rules/outcome.js";
import type { DiffTarget } from "./rules/plan.js";
import type { DiffProgress, DiffResult } from "./rules/progress.js";
import type { SearchSubject } from "./rules/scenario.js";
import { firstConfirmed, search } from "./rules/search.js";
import { modulesOf, peersOf, poolFor, reachOf, subjectFor } from "./subjects.js";

const SECONDS_EACH = 10;
const INPUTS = { each: 1200, atLeast: 200, inAll: 24_000 };
/** Of the callers and private helpers that might reach what the nearest public functions did not, this many are tried. */
const MAX_FALLBACKS = 12;
const ROLES: readonly DiffTarget["role"][] = ["nearest", "caller", "private"];

/** Compares the targets of one environment, and tells `progress` of each. */
export async function compareTargets(
  context: CheckContext,
  changes: CodeChanges,
  environment: CallEnvironment,
  targets: readonly DiffTarget[],
  progress: DiffProgress,
): Promise<void> {
  const { old, now } = changes;
  const ordered = ROLES.flatMap((role) =>
    targets.filter((target) => target.role === role).slice(0, role === "nearest" ? undefined : MAX_FALLBACKS),
  );
  const subjects = await subjectsFor(context, changes, environment, ordered);
  const modules = unique([...subjects.values()].flatMap(modulesOf));
  const changedFiles = [...changes.changedLines.keys()];
  const files = {
    modules: unique([...modules, ...ordered.map((target) => target.now.path)]),
    watched: unique([
      ...changedFiles,
      ...ordered.filter(({ role }) => role === "nearest").flatMap((target) => [target.old.path, target.now.path]),
    ]),
    hidden: hiddenNames(changes),
  };
  const nearest = ordered.filter(({ role }) => role === "nearest").length;
  const inputs = Math.max(INPUTS.atLeast, Math.min(INPUTS.each, Math.round(INPUTS.inAll / nearest)));

  try {
    await withCallSession(context, old, environment, files, (before) =>
      withCallSession(context, now, environment, files, (after) =>
        withRunnerOnDemand(
          (use) => withCallSession(context, old, environment, files, use),
          async (oldElsewhere) => {
            const shared = { changes, environment, before, after, oldElsewhere, inputs, progress };
            for (const [target, subject] of subjects)
              if (progress.needs(target)) progress.add(await compareOne({ ...shared, target, subject }));
          },
        ),
      ),
    );
  } catch (error) {
    context.signal.throwIfAborted();
    if (!(error instanceof HarnessError)) throw error;
    for (const target of ordered)
      if (progress.needs(target))
        progress.add(untried(target, `${environment.dialect.name} could not be started: ${error.message}`));
  }
}

async function subjectsFor(
  context: CheckContext,
  { old, now, tested }: CodeChanges,
  { dialect }: CallEnvironment,
  targets: readonly DiffTarget[],
): Promise<Map<DiffTarget, SearchSubject>> {
  const peers = new Map(targets.map((target) => [target, peersOf(target.old, old, now)]));
  const watched = [...targets.map((target) => target.old), ...[...peers.values()].flat()];
  const calls = await recordCalls(context, old, dialect, [...new Map(watched.map((one) => [idOf(one), one])).values()]);
  return new Map(
    targets.map((target) => {
      const subject = subjectFor(target.old, old, dialect, calls, { definition: target.now.definition, tested });
      const others = subject.members.length > 0 ? [] : (peers.get(target) ?? []);
      return [
        target,
        {
          ...subject,
          members: [...subject.members, ...others.map((peer) => subjectFor(peer, old, dialect, calls).start)],
        },
      ];
    }),
  );
}

interface TargetComparison {
  changes: CodeChanges;
  environment: CallEnvironment;
  target: DiffTarget;
  subject: SearchSubject;
  before: CallSession;
  after: CallSession;
  oldElsewhere: ScenarioRunner;
  inputs: number;
  progress: DiffProgress;
}

async function compareOne({
  changes,
  environment: { dialect },
  target,
  subject,
  before,
  after,
  oldElsewhere,
  inputs,
  progress,
}: TargetComparison): Promise<DiffResult> {
  const failure = before.failureOf(target.old.path);
  if (failure) return untried(target, `its module cannot be loaded on its own (${firstLine(failure)})`);
  const broken = after.failureOf(target.now.path);
  // What our bundler cannot build, the project's own may.
  if (broken?.startsWith("Build failed"))
    return untried(target, `its module cannot be bundled (${broken.split("\n")[1]})`);
  if (broken) return { ...untried(target, broken), unloadable: broken };

  const statementOf = (path: string, line: number): number | undefined => {
    const outline = changes.now.outlines.get(path);
    return outline && statementAt(outline, line);
  };
  const runners = { old: before.runner(), now: after.runner(renamingFor(changes, target)), oldElsewhere };
  const comparison = new DiffTester(runners, (path, line) => Boolean(changes.changedLines.get(path)?.has(line)));
  const reached = (): Map<string, Set<number>> =>
    new Map(
      [...comparison.reached].map(([path, lines]) => [
        path,
        new Set([...lines].flatMap((line) => statementOf(path, line) ?? [])),
      ]),
    );
  const pool = poolFor(
    target.old,
    subject,
    dialect,
    reachOf(target.old, changes.old),
    reachOf(target.now, changes.now),
  );
  const { counterexample: found, ...counts } = await search(subject, pool, comparison, {
    inputs: inputs + subject.seeds.length,
    spent: timeBudget(SECONDS_EACH),
    wantsMore: () => target.covers.includes(idOf(target.now)) && progress.missesLinesOf(target.now, reached()),
  });
  const isSolvable =
    !found && target.old.path === target.now.path && target.old.definition.name === target.now.definition.name;
  const suggested = isSolvable
    ? await suggestedDifferences(after, target.old, changes.old.texts.get(target.old.path) ?? "", subject)
    : [];
  const counterexample = found ?? (await firstConfirmed(suggested, comparison));
  const { obstacle, steadiness, wasSlower } = comparison;
  return {
    target,
    ...counts,
    reached: reached(),
    obstacle,
    steadiness,
    wasSlower,
    isGuessed: subject.start.isGuessed,
    difference: counterexample && {
      ...counterexample.fault,
      statements: statementsFor(counterexample.scenario, dialect),
    },
  };
}

function untried(target: DiffTarget, obstacle: string): DiffResult {
  return {
    target,
    inputs: 0,
    counted: 0,
    reached: new Map(),
    obstacle,
    steadiness: "steady",
    wasSlower: false,
    difference: null,
  };
}
