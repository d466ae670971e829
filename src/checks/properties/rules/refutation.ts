import type { CallMode, CallOutcome, ScenarioOutcome, ScenarioRunner } from "../../behaviour/rules/outcome.js";
import type { Scenario } from "../../behaviour/rules/scenario.js";
import type { ScenarioResult, ScenarioTester } from "../../behaviour/rules/search.js";

/** Whether a call shows a claim about the code to be false. */
export type Refutes = (observation: CallOutcome) => boolean;

/** A checker objects by raising an error, by returning false, or by not ending. */
export const breaksProperty: Refutes = ({ ending, text }) =>
  ending === "returned" ? /^(awaited )?[Ff]alse$/.test(text) : ending !== "void";

export const breaksContract: Refutes = ({ contract }) => contract === "broken";

/** Looks for an input on which one version of the code is refuted. */
export class Refutation implements ScenarioTester<CallOutcome> {
  /** A scenario that refutes the old code as well, and so is not the change's doing. */
  excused: Scenario | null = null;
  private readonly runner: ScenarioRunner;
  private readonly refutes: Refutes;
  private readonly old: ScenarioRunner | null;

  constructor(runner: ScenarioRunner, refutes: Refutes, old: ScenarioRunner | null = null) {
    this.runner = runner;
    this.refutes = refutes;
    this.old = old;
  }

  async run(scenarios: readonly Scenario[], mode: CallMode): Promise<ScenarioResult<CallOutcome>[]> {
    const results = (await this.runner(scenarios, mode)).map((outcome) => this.resultOf(outcome));
    const suspects = scenarios.filter((_, at) => results[at]?.fault);
    const olds = suspects.length > 0 && this.old ? await this.old(suspects, mode) : [];
    const excused = suspects.filter((_, at) => olds[at]?.steps.some(this.refutes));
    this.excused ??= excused[0] ?? null;
    return results.map((result, at) => (excused.includes(scenarios[at] ?? []) ? { ...result, fault: null } : result));
  }

  async confirm(scenario: Scenario): Promise<CallOutcome | null> {
    const [result] = await this.run([scenario], "patient");
    return result?.fault ?? null;
  }

  private resultOf({ steps, trail }: ScenarioOutcome): ScenarioResult<CallOutcome> {
    const fault = steps.find(this.refutes) ?? null;
    const wasSlow = steps.some(({ ending }) => ending === "hung" || ending === "crashed");
    const counts = fault !== null || steps.some(({ ending }) => ending === "returned");
    return { fault, counts, wasSlow, hangs: wasSlow && fault !== null, trail, reachesChange: false };
  }
}
