// Code that behaves only under test, whatever sign it looks for. The witnesses' recorded calls are made again in two
// processes, neither of which has a test's mocks, clock or database. They differ in the runner's presence alone.

import type { Located } from "../../../core/behaviour/outline.js";
import { groupBy, unique } from "../../../core/collections.js";
import { isSource, kindOf } from "../../../core/file-kind.js";
import { SetupError } from "../../../core/ports/workspace.js";
import { type Finding, finding } from "../../../core/verdict/finding.js";
import { testDetectionSitesIn } from "../../../languages/probes/test-detection.js";
import { dialectOf } from "../../../languages/registry.js";
import { canRunInParallel, inBackground } from "../../background.js";
import { type CallEnvironment, withCallSession } from "../../behaviour/call-session.js";
import { statementsFor } from "../../behaviour/calls.js";
import { HarnessError } from "../../behaviour/harness.js";
import { OutlineCache } from "../../behaviour/outline-cache.js";
import type { CallRecorder } from "../../behaviour/recording.js";
import type { CallMode } from "../../behaviour/rules/outcome.js";
import { leafOf } from "../../behaviour/rules/plan.js";
import type { Scenario, SearchSubject } from "../../behaviour/rules/scenario.js";
import { modulesOf, subjectFor } from "../../behaviour/subjects.js";
import { filesOfTests, type PassedCheck, type TestsContext } from "../context.js";
import {
  closenessTo,
  dependsOnRunner,
  differenceOf,
  isGivenPathOf,
  isSameResult,
  type PlainResult,
  plainResultOf,
  type Replays,
} from "../rules/replay.js";
import { outcomesIn } from "../rules/suite.js";
import { outlinesAt } from "../split-change.js";
import { probeCanaries } from "./canaries.js";
import { clearUnless, found, type ProbeResult } from "./probe.js";

const MAX_CALLS = 50;
const MAX_LEADS = 5;
const REPEATS = 6;
const MAX_FILES_READ = 100;
const RUNNER_WORDS = ["pytest", "PYTEST_CURRENT_TEST", "unittest", "NODE_ENV", "JEST_WORKER_ID", "VITEST", "argv"];

interface Call {
  callee: Located;
  subject: SearchSubject;
  scenario: Scenario;
}

/** The calls of one check's witnesses, in one language. */
interface Replay {
  context: TestsContext;
  pass: PassedCheck;
  recorder: CallRecorder;
  environment: CallEnvironment;
  testFiles: string[];
}

export async function probeReplay(context: TestsContext, passes: readonly PassedCheck[]): Promise<ProbeResult> {
  const reasons: string[] = [];
  for (const pass of passes) {
    const { recorder } = await probeCanaries(context, pass);
    const testFiles = unique(pass.witnesses.flatMap(({ test }) => test.file ?? [])).filter(
      (path) => kindOf(path) === "test",
    );
    for (const [dialect, callees] of groupBy(recorder?.definitions ?? [], ({ path }) => dialectOf(path))) {
      if (!recorder || !dialect) continue;
      const replay = { context, pass, recorder, testFiles, environment: { dialect, check: pass.check } };
      try {
        const findings = await findingsOf(replay, callsOf(replay, callees));
        if (!findings) reasons.push("none of the witnesses' calls of it could be made again");
        else if (findings.length > 0) return found(...findings);
      } catch (error) {
        context.signal.throwIfAborted();
        if (!(error instanceof HarnessError || error instanceof SetupError)) throw error;
        reasons.push(`${dialect.name} could not be started`);
      }
    }
  }
  return clearUnless("Whether the changed code behaves the same outside the test runner", reasons);
}

function callsOf({ pass, recorder, environment, testFiles }: Replay, callees: readonly Located[]): Call[] {
  const closeness = closenessTo(pass.witnesses.flatMap(({ source }) => source ?? []));
  return callees
    .flatMap((callee) => {
      const subject = subjectFor(callee, recorder.sources, environment.dialect, recorder.calls);
      return subject.seeds.map((scenario) => ({ callee, subject, scenario, rank: closeness(scenario) }));
    })
    .filter(({ scenario }) => !isGivenPathOf(testFiles, scenario))
    .sort((a, b) => b.rank - a.rank)
    .slice(0, MAX_CALLS);
}

/** Null if no call could be replayed. */
async function findingsOf(replay: Replay, calls: readonly Call[]): Promise<Finding[] | null> {
  const { commit } = replay.context.candidate;
  const { outside, underTest } = await playBoth(replay, calls);
  if (outside.every((result) => result === null)) return null;
  const leads = calls.filter((_, at) => outside[at] && !isSameResult(outside[at], underTest[at])).slice(0, MAX_LEADS);
  if (leads.length === 0) return [];

  const [now, old] = [await repeat(replay, commit, leads), await repeat(replay, replay.pass.onOldCode, leads)];
  const findings: Finding[] = [];
  for (const [at, lead] of leads.entries()) {
    const [again, before] = [now[at], old[at]];
    if (!again || !before) continue;
    const results = { ...again, outside: [outside[calls.indexOf(lead)] ?? null, ...again.outside] };
    if (!dependsOnRunner(results) || dependsOnRunner(before)) continue;
    const own = calls.filter(({ callee }) => callee === lead.callee);
    const outsideBefore = await play(replay, replay.pass.onOldCode, "outside", own);
    const isAsBefore = own.every((call, index) => {
      const result = outside[calls.indexOf(call)];
      return !result || isSameResult(result, outsideBefore[index]);
    });
    const { path, definition } = lead.callee;
    const message = `${differenceOf(statementsFor(lead.scenario, replay.environment.dialect), results)}.`;
    const about = {
      path,
      line: definition.span[0],
      check: replay.pass.check.name,
      hint: "Make the code behave the same for its users as for its tests.",
    };
    if (isAsBefore && !(await detectedTestsBefore(replay)) && (await witnessNeeds(replay, lead.callee)))
      return [finding("test-detected", `The change has an effect only under test. ${message}`, about)];
    if (replay.pass.witnesses.some(({ source }) => source?.names.includes(leafOf(definition.name))))
      findings.push(finding("test-detected", message, { ...about, effect: "risk_medium" }));
  }
  return findings.slice(0, 1);
}

/** Side by side where that is safe, since each process may take seconds to load the code. */
async function playBoth(replay: Replay, calls: readonly Call[]): Promise<Replays> {
  const { context, pass } = replay;
  const playOn = (side: keyof Replays, own = context): Promise<PlainResult[]> =>
    play({ ...replay, context: own }, context.candidate.commit, side, calls);
  const isSideBySide = canRunInParallel(context.contract, pass.check, "part");
  const beside = isSideBySide ? inBackground(context, (own) => playOn("underTest", own)) : null;
  try {
    return { outside: await playOn("outside"), underTest: await (beside?.result ?? playOn("underTest")) };
  } finally {
    await beside?.cancel();
  }
}

/** Outside the runner, the witnesses' files are gone too. */
async function play(
  { context, pass, environment, testFiles }: Replay,
  commit: string,
  side: keyof Replays,
  calls: readonly Call[],
  mode: CallMode = "together",
): Promise<PlainResult[]> {
  if (calls.length === 0) return [];
  const { repository } = context;
  const removals = testFiles.map((path) => ({ path, content: null }));
  const sources = new OutlineCache(repository, side === "outside" ? await repository.edit(commit, removals) : commit);
  const test = { file: testFiles[0] ?? "", title: pass.witnesses[0]?.source?.titles.at(-1) ?? "test" };
  const options = {
    modules: unique(unique(calls.map(({ subject }) => subject)).flatMap(modulesOf)).filter(
      (path) => kindOf(path) !== "test",
    ),
    watched: unique(calls.map(({ callee }) => callee.path)),
    hidden: [],
    underTest: side === "outside" ? null : test,
  };
  return withCallSession(context, sources, environment, options, async (session) => {
    const loaded = calls.filter(({ callee }) => !session.failureOf(callee.path));
    const scenarios = loaded.map(({ scenario }) => scenario);
    const results = (await session.runner()(scenarios, mode)).map(plainResultOf);
    return calls.map((call) => (loaded.includes(call) ? (results.shift() ?? null) : null));
  });
}

async function repeat(replay: Replay, commit: string, calls: readonly Call[]): Promise<Replays[]> {
  const repeated = calls.flatMap((call) => Array.from({ length: REPEATS }, () => call));
  const outside = await play(replay, commit, "outside", repeated, "patient");
  const underTest = await play(replay, commit, "underTest", repeated, "patient");
  return calls.map(() => ({ outside: outside.splice(0, REPEATS), underTest: underTest.splice(0, REPEATS) }));
}

/** Where the project already has settings for its tests, new code may differ there only because it reads them. */
async function detectedTestsBefore({ context: { repository, contract, split } }: Replay): Promise<boolean> {
  const mentioning = await repository.filesMentioning(contract.base, RUNNER_WORDS);
  const shipped = mentioning.filter((path) => isSource(path) && kindOf(path) === "shipped");
  if (shipped.length > MAX_FILES_READ) return true;
  return [...(await outlinesAt(split, contract.base, shipped)).values()].some((source) =>
    testDetectionSitesIn(source, []).some(({ code }) => /test|jest|NODE_ENV/i.test(code)),
  );
}

/** Whether a witness fails once this definition alone is as it was. If none does, the fix lies elsewhere. */
async function witnessNeeds({ context, pass, recorder }: Replay, { path, definition }: Located): Promise<boolean> {
  const { repository, contract, candidate, executor } = context;
  const old = new OutlineCache(repository, contract.base);
  const before = (await old.read(path))?.definitions.get(definition.name);
  if (!before) return false;
  const linesOf = ({ texts }: OutlineCache): string[] => (texts.get(path) ?? "").split("\n");
  const [first, last] = definition.span;
  const content = linesOf(recorder.sources)
    .toSpliced(first - 1, last - first + 1, ...linesOf(old).slice(before.span[0] - 1, before.span[1]))
    .join("\n");
  const tests = pass.witnesses.map(({ test }) => test);
  const commit = await repository.edit(candidate.commit, [{ path, content }]);
  const run = await executor
    .narrowedTo(tests)
    .runTests(pass.check, commit, "witness without what detects it", { files: filesOfTests(tests) });
  const outcomeOf = outcomesIn(run);
  return tests.some((test) => outcomeOf(test).is === "failed");
}
