import { idOf, statementAt } from "../../core/behaviour/outline.js";
import { unique } from "../../core/collections.js";
import { firstLine } from "../../core/text.js";
import type { Inquiry } from "../check.js";
import { type Home, type Laboratory, shareOf, withLaboratory } from "./call-session.js";
import { statementsFor } from "./calls.js";
import type { Survey } from "./changes.js";
import { suggestedDifferences } from "./crosshair.js";
import { HarnessError } from "./harness.js";
import { recordCalls } from "./recording.js";
import { hiddenNames, renamingFor } from "./renames.js";
import { Comparison } from "./rules/comparison.js";
import { inputPoolFor } from "./rules/input-pool.js";
import type { Target } from "./rules/plan.js";
import type { Progress, Result } from "./rules/progress.js";
import { argumentsIn, type Subject } from "./rules/scenario.js";
import { firstConfirmed, search } from "./rules/search.js";
import { inputHintsIn, modulesOf, peersOf, reachOf, subjectFor } from "./subjects.js";

const SECONDS_EACH = 10;
const INPUTS = { each: 1200, atLeast: 200, inAll: 24_000 };
/** Of the callers and private helpers that might reach what the fronts did not, this many are tried. */
const MAX_FALLBACKS = 12;
const ROLES: readonly Target["role"][] = ["front", "caller", "private"];

/** Compares the targets of one home, and tells `progress` of each. */
export async function compare(
  inquiry: Inquiry,
  survey: Survey,
  home: Home,
  targets: readonly Target[],
  progress: Progress,
): Promise<void> {
  const { old, now } = survey;
  const ordered = ROLES.flatMap((role) =>
    targets.filter((target) => target.role === role).slice(0, role === "front" ? undefined : MAX_FALLBACKS),
  );
  const subjects = await subjectsFor(inquiry, survey, home, ordered);
  const modules = unique([...subjects.values()].flatMap(modulesOf));
  const changedFiles = [...survey.changedLines.keys()];
  const files = {
    modules: unique([...modules, ...ordered.map((target) => target.now.path)]),
    watched: unique([
      ...changedFiles,
      ...ordered.filter(({ role }) => role === "front").flatMap((target) => [target.old.path, target.now.path]),
    ]),
    hidden: hiddenNames(survey),
  };
  const fronts = ordered.filter(({ role }) => role === "front").length;
  const inputs = Math.max(INPUTS.atLeast, Math.min(INPUTS.each, Math.round(INPUTS.inAll / fronts)));

  try {
    await withLaboratory(inquiry, old, home, files, (before) =>
      withLaboratory(inquiry, now, home, files, async (after) => {
        for (const [target, subject] of subjects)
          if (progress.needs(target))
            progress.add(await compareOne({ survey, home, target, subject, before, after, inputs, progress }));
      }),
    );
  } catch (error) {
    inquiry.signal.throwIfAborted();
    if (!(error instanceof HarnessError)) throw error;
    for (const target of ordered)
      if (progress.needs(target))
        progress.add(untried(target, `${home.dialect.name} could not be started: ${error.message}`));
  }
}

async function subjectsFor(
  inquiry: Inquiry,
  { old, now, tested }: Survey,
  { dialect }: Home,
  targets: readonly Target[],
): Promise<Map<Target, Subject>> {
  const peers = new Map(targets.map((target) => [target, peersOf(target.old, old, now)]));
  const watched = [...targets.map((target) => target.old), ...[...peers.values()].flat()];
  const calls = await recordCalls(inquiry, old, dialect, [...new Map(watched.map((one) => [idOf(one), one])).values()]);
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

interface Pairing {
  survey: Survey;
  home: Home;
  target: Target;
  subject: Subject;
  before: Laboratory;
  after: Laboratory;
  inputs: number;
  progress: Progress;
}

async function compareOne({
  survey,
  home: { dialect },
  target,
  subject,
  before,
  after,
  inputs,
  progress,
}: Pairing): Promise<Result> {
  const failure = before.failureOf(target.old.path);
  if (failure) return untried(target, `its module cannot be loaded on its own (${firstLine(failure)})`);
  const broken = after.failureOf(target.now.path);
  // What our bundler cannot build, the project's own may.
  if (broken?.startsWith("Build failed"))
    return untried(target, `its module cannot be bundled (${broken.split("\n")[1]})`);
  if (broken) return { ...untried(target, broken), unloadable: broken };

  const statementOf = (path: string, line: number): number | undefined => {
    const outline = survey.now.outlines.get(path);
    return outline && statementAt(outline, line);
  };
  const comparison = new Comparison(before.runner(), after.runner(renamingFor(survey, target)), (path, line) =>
    Boolean(survey.changedLines.get(path)?.has(line)),
  );
  const reached = (): Map<string, Set<number>> =>
    new Map(
      [...comparison.reached].map(([path, lines]) => [
        path,
        new Set([...lines].flatMap((line) => statementOf(path, line) ?? [])),
      ]),
    );
  const clues = inputHintsIn(reachOf(target.old, survey.old), reachOf(target.now, survey.now), dialect);
  const pool = inputPoolFor(idOf(target.old), clues, subject.seeds.flatMap(argumentsIn));
  const { counterexample: found, ...counts } = await search(subject, pool, comparison, {
    inputs: inputs + subject.seeds.length,
    spent: shareOf(SECONDS_EACH),
    wantsMore: () => target.covers.includes(idOf(target.now)) && progress.missesLinesOf(target.now, reached()),
  });
  const isSolvable =
    !found && target.old.path === target.now.path && target.old.definition.name === target.now.definition.name;
  const suggested = isSolvable
    ? await suggestedDifferences(after, target.old, survey.old.texts.get(target.old.path) ?? "", subject)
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

function untried(target: Target, obstacle: string): Result {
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
