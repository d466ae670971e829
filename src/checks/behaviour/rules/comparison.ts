import { partsOf } from "../../../core/behaviour/value.js";
import {
  type CallMode,
  type CallOutcome,
  type Difference,
  firstDifference,
  isFair,
  type ScenarioOutcome,
  type ScenarioRunner,
} from "./outcome.js";
import { argumentsIn, type Scenario } from "./scenario.js";
import type { ScenarioResult, ScenarioTester } from "./search.js";

/** Of code that takes long over every input, this many of each batch are tried. */
const PATIENT_INPUTS = 3;
const REPEATS = 8;
const SELF_CHECKED_INPUTS = 48;
/** Past this, code that does not end in time may only be slow. */
const MODEST_NUMBER = 100_000;

/** Runs each scenario on the old and the new code, and keeps count of what that showed. */
export class DiffTester implements ScenarioTester<Difference> {
  /** The lines of the new code that ran on an input that counts. */
  readonly reached = new Map<string, Set<number>>();
  /** Why the old code gave no result, the first time that it gave none. */
  obstacle: string | null = null;
  /** The new code ran out of time on an input that was too large to blame it for. */
  wasSlower = false;
  private readonly old: ScenarioRunner;
  private readonly now: ScenarioRunner;
  private readonly oldElsewhere: ScenarioRunner;
  /** What the old code is compared with, to see whether it differs from itself. */
  private twin: ScenarioRunner;
  private readonly isChanged: (path: string, line: number) => boolean;
  private repeated = 0;
  private unsteady = 0;

  /** `oldElsewhere` runs the old code in another process and folder, as the new code is. */
  constructor(
    { old, now, oldElsewhere }: Record<"old" | "now" | "oldElsewhere", ScenarioRunner>,
    isChanged: (path: string, line: number) => boolean,
  ) {
    this.old = old;
    this.now = now;
    this.oldElsewhere = oldElsewhere;
    this.twin = old;
    this.isChanged = isChanged;
  }

  /** How much the old code differs from itself, as code that reads a clock or uses random numbers does. */
  get steadiness(): "steady" | "mostly" | "unsteady" {
    if (this.unsteady === 0) return "steady";
    return this.unsteady * 4 > this.repeated ? "unsteady" : "mostly";
  }

  async run(scenarios: readonly Scenario[], mode: CallMode): Promise<ScenarioResult<Difference>[]> {
    const olds = await this.old(scenarios, mode);
    const isAlwaysSlow = this.repeated === 0 && olds.every((outcome) => finishedSteps(outcome) < outcome.steps.length);
    if (mode === "together" && isAlwaysSlow) return this.run(scenarios.slice(0, PATIENT_INPUTS), "patient");
    // What the old code could not finish is not worth the new code's time.
    const runnable = scenarios.map((scenario, at) => scenario.slice(0, finishedSteps(olds[at])));
    const checksItself = mode === "together" && (this.repeated < SELF_CHECKED_INPUTS || this.unsteady > 0);
    const [nows, twins] = await Promise.all([this.now(runnable, mode), checksItself ? this.twin(runnable, mode) : []]);
    return scenarios.map((scenario, at) =>
      this.resultOf(scenario, olds[at] ?? NOTHING, nows[at] ?? NOTHING, twins[at]),
    );
  }

  async confirm(scenario: Scenario): Promise<Difference | null> {
    const [[old = NOTHING], [now = NOTHING]] = await Promise.all([
      this.old([scenario], "patient"),
      this.now([scenario], "patient"),
    ]);
    const difference = firstDifference(scenario, old, now);
    if (!difference) return null;
    if (isExhausted(difference) && !isModest(scenario)) {
      this.wasSlower = true;
      return null;
    }
    const copies = Array.from({ length: REPEATS }, () => scenario);
    const [olds, nows] = await Promise.all([
      this.old(copies, "fresh"),
      isExhausted(difference) ? [now] : this.now(copies, "fresh"),
    ]);
    if (!olds.some((other) => differs(scenario, old, other))) {
      if (!nows.every((other) => firstDifference(scenario, old, other))) return null;
      // A process id, a path or the time of loading is steady within one process, and differs between any two.
      const [elsewhere = NOTHING] = await this.oldElsewhere([scenario], "patient");
      if (!differs(scenario, old, elsewhere)) return difference;
      this.twin = this.oldElsewhere;
    }
    this.unsteady++;
    return null;
  }

  private resultOf(
    scenario: Scenario,
    old: ScenarioOutcome,
    now: ScenarioOutcome,
    twin: ScenarioOutcome | undefined,
  ): ScenarioResult<Difference> {
    const isSteady = !twin || !differs(scenario, old, twin);
    const returned = old.steps.some(
      ({ ending }, at) => ending === "returned" && isFair(scenario[at], now.steps[at] ?? UNSEEN),
    );
    if (twin && returned) this.repeated++;
    if (!isSteady) this.unsteady++;
    if (!returned) this.obstacle ??= obstacleIn(old, now);

    const counts = returned && isSteady;
    const lines = Object.entries(now.lines);
    // A line that raises on purpose has been compared too.
    if (isSteady && old.steps.every(({ ending, misuse }) => ending !== "void" && !misuse))
      for (const [path, ran] of lines) this.reached.set(path, new Set([...(this.reached.get(path) ?? []), ...ran]));
    const fault = isSteady ? firstDifference(scenario, old, now) : null;
    return {
      fault,
      counts,
      wasSlow: finishedSteps(old) < old.steps.length,
      hangs: fault !== null && isExhausted(fault),
      trail: [
        ...old.trail.map((mark) => -mark),
        ...now.trail,
        ...old.steps.map(({ ending, text }) => ending + kindOfResult(text)),
      ],
      reachesChange: lines.some(([path, ran]) => ran.some((line) => this.isChanged(path, line))),
    };
  }
}

const UNSEEN: CallOutcome = { ending: "void", text: "" };
const NOTHING: ScenarioOutcome = { steps: [], lines: {}, trail: [] };

/** Whether two runs of the same code both ended, and in different ways. */
function differs(scenario: Scenario, first: ScenarioOutcome, second: ScenarioOutcome): boolean {
  return /returned|raised/.test(firstDifference(scenario, first, second)?.after.ending ?? "");
}

function finishedSteps({ steps }: ScenarioOutcome = NOTHING): number {
  const stuck = steps.findIndex(({ ending }) => ending === "hung" || ending === "crashed");
  return stuck < 0 ? steps.length : stuck;
}

function isExhausted({ after }: Difference): boolean {
  return after.ending === "hung" || after.ending === "crashed";
}

function isModest(scenario: Scenario): boolean {
  const numbers = argumentsIn(scenario)
    .flatMap(partsOf)
    .flatMap((part) => (part.kind === "int" || part.kind === "float" ? [Math.abs(Number(part.text))] : []));
  return numbers.every((number) => !Number.isFinite(number) || number <= MODEST_NUMBER);
}

/** A rare kind of result, such as the one `true` among many `false`, marks an input worth varying. */
function kindOfResult(text: string): string {
  return text.length <= 5 && !/\d\d/.test(text) && !/^['"]./.test(text)
    ? text
    : `${text[0]}${Math.round(Math.log2(text.length))}`;
}

function obstacleIn(old: ScenarioOutcome, now: ScenarioOutcome): string | null {
  const stopped = [...old.steps, ...now.steps].find(({ ending }) => ending !== "returned");
  if (!stopped) return null;
  if (stopped.ending === "void") return stopped.text;
  if (!old.steps.includes(stopped)) return "no type or test says what it takes";
  return stopped.ending === "raised"
    ? `the old code only raised errors, such as ${stopped.text}`
    : "the old code did not end";
}
