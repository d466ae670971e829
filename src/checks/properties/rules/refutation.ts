import type { Manner, Observation, Outcome, Runner } from "../../behaviour/rules/outcome.js";
import type { Scenario } from "../../behaviour/rules/scenario.js";
import type { Experiment, Trial } from "../../behaviour/rules/search.js";

/** Whether a call shows a claim about the code to be false. */
export type Refutes = (observation: Observation) => boolean;

/** A checker objects by raising an error, by returning false, or by not ending. */
export const breaksProperty: Refutes = ({ ending, text }) =>
  ending === "returned" ? /^(awaited )?[Ff]alse$/.test(text) : ending !== "void";

export const breaksContract: Refutes = ({ contract }) => contract === "broken";

/** Looks for an input on which one version of the code is refuted. */
export class Refutation implements Experiment<Observation> {
  /** A scenario that refutes the old code as well, and so is not the change's doing. */
  excused: Scenario | null = null;
  private readonly runner: Runner;
  private readonly refutes: Refutes;
  private readonly old: Runner | null;

  constructor(runner: Runner, refutes: Refutes, old: Runner | null = null) {
    this.runner = runner;
    this.refutes = refutes;
    this.old = old;
  }

  async run(scenarios: readonly Scenario[], manner: Manner): Promise<Trial<Observation>[]> {
    const trials = (await this.runner(scenarios, manner)).map((outcome) => this.trialOf(outcome));
    const suspects = scenarios.filter((_, at) => trials[at]?.fault);
    const olds = suspects.length > 0 && this.old ? await this.old(suspects, manner) : [];
    const excused = suspects.filter((_, at) => olds[at]?.steps.some(this.refutes));
    this.excused ??= excused[0] ?? null;
    return trials.map((trial, at) => (excused.includes(scenarios[at] ?? []) ? { ...trial, fault: null } : trial));
  }

  async confirm(scenario: Scenario): Promise<Observation | null> {
    const [trial] = await this.run([scenario], "patient");
    return trial?.fault ?? null;
  }

  private trialOf({ steps, trail }: Outcome): Trial<Observation> {
    const fault = steps.find(this.refutes) ?? null;
    const wasSlow = steps.some(({ ending }) => ending === "hung" || ending === "crashed");
    const counts = fault !== null || steps.some(({ ending }) => ending === "returned");
    return { fault, counts, wasSlow, hangs: wasSlow && fault !== null, trail, reachesChange: false };
  }
}
