import { sum } from "../../../core/collections.js";
import { Corpus, type RunFeedback } from "./corpus.js";
import type { InputPool } from "./input-pool.js";
import type { CallMode } from "./outcome.js";
import { type Scenario, type SearchSubject, scenarioKey, simplerScenarios } from "./scenario.js";

export interface ScenarioResult<Fault> extends RunFeedback {
  fault: Fault | null;
  /** The fault is that it did not end, which is costly to see again. */
  hangs: boolean;
}

/** The question that a search asks of each scenario. */
export interface ScenarioTester<Fault> {
  run(scenarios: readonly Scenario[], mode: CallMode): Promise<ScenarioResult<Fault>[]>;
  /** The fault, if it holds up when it is looked at closely. */
  confirm(scenario: Scenario): Promise<Fault | null>;
}

export interface Limits {
  inputs: number;
  /** These many are tried however long they take. */
  atLeast?: number;
  /** While this holds, the search may go on to three times as many inputs. */
  wantsMore?: () => boolean;
  /** The share of the time budget that is spent. Shrinking has as much again. */
  spent: () => number;
}

export interface Counterexample<Fault> {
  scenario: Scenario;
  fault: Fault;
}

export interface SearchResult<Fault> {
  inputs: number;
  counted: number;
  counterexample: Counterexample<Fault> | null;
}

const FEW_INPUTS = 500;
const MAX_BATCH = 250;
const MAX_UNCONFIRMED = 6;

/** Tries the seeds, then new scenarios and variations of those that led somewhere, until one has a fault. */
export async function search<Fault>(
  subject: SearchSubject,
  pool: InputPool,
  tester: ScenarioTester<Fault>,
  limits: Limits,
): Promise<SearchResult<Fault>> {
  const corpus = new Corpus(subject, pool);
  const findings: SearchResult<Fault> = { inputs: 0, counted: 0, counterexample: null };
  const room = (): number => limits.inputs * (limits.wantsMore?.() ? 3 : 1) - findings.inputs;
  // On a busy machine, the search still tries a fair number of inputs.
  const hasTime = (): boolean =>
    findings.inputs < (limits.atLeast ?? 1) ||
    limits.spent() < (findings.inputs < Math.min(limits.inputs, FEW_INPUTS) ? 3 : 1);
  let unconfirmed = 0;
  for (let size = 16; room() > 0 && hasTime(); ) {
    const batch = corpus.next(Math.min(size, room()));
    if (batch.length === 0) break;
    const results = await tester.run(batch, "together");
    corpus.learn(batch, results);
    findings.inputs += results.length;
    findings.counted += results.filter(({ counts }) => counts).length;

    const faulty = results.flatMap(({ fault, hangs }, at) => (fault ? [{ at, hangs }] : []));
    const [suspect] = faulty.toSorted((a, b) => Number(a.hangs) - Number(b.hangs));
    if (suspect && (unconfirmed < MAX_UNCONFIRMED || !suspect.hangs)) {
      findings.counterexample = await reproduce(batch.slice(0, suspect.at + 1), tester, limits);
      if (findings.counterexample) break;
      unconfirmed++;
    }
    const slow = sum(results.map(({ wasSlow, hangs }) => Number(wasSlow || hangs)));
    pool.largeInputRate = Math.max(0.02, pool.largeInputRate * 0.7 ** slow);
    size = Math.min(MAX_BATCH, size * 2);
  }
  return findings;
}

/** For scenarios that come from elsewhere, and cannot be shrunk. */
export async function firstConfirmed<Fault>(
  scenarios: readonly Scenario[],
  tester: ScenarioTester<Fault>,
): Promise<Counterexample<Fault> | null> {
  for (const scenario of scenarios) {
    const fault = await tester.confirm(scenario);
    if (fault) return { scenario, fault };
  }
  return null;
}

/** The last scenario had a fault, perhaps only because of what those before it left behind. */
async function reproduce<Fault>(
  history: readonly Scenario[],
  tester: ScenarioTester<Fault>,
  limits: Limits,
): Promise<Counterexample<Fault> | null> {
  const suspects = [history.at(-1) ?? [], history.flat()];
  for (const suspect of suspects) {
    const [result] = await tester.run([suspect], "fresh");
    if (!result?.fault) continue;
    const scenario = await shrink(suspect, result.hangs, tester, limits);
    const fault = await tester.confirm(scenario);
    return fault && { scenario, fault };
  }
  return null;
}

async function shrink<Fault>(
  start: Scenario,
  hangs: boolean,
  tester: ScenarioTester<Fault>,
  limits: Limits,
): Promise<Scenario> {
  const tried = new Set([scenarioKey(start)]);
  const deadline = limits.spent() + 1;
  let best = start;
  let queue = simplerScenarios(best);
  for (let runs = 0; queue.length > 0 && runs < (hangs ? 40 : 600) && limits.spent() < deadline; ) {
    const batch = queue.splice(0, hangs ? 1 : 6).filter((scenario) => !tried.has(scenarioKey(scenario)));
    if (batch.length === 0) continue;
    const results = await tester.run(batch, "fresh");
    const at = results.findIndex((result) => result.fault && (hangs || !result.hangs));
    for (const scenario of at < 0 ? batch : batch.slice(0, at + 1)) tried.add(scenarioKey(scenario));
    runs += batch.length;
    if (at < 0) continue;
    best = batch[at] ?? best;
    queue = simplerScenarios(best);
  }
  return best;
}
