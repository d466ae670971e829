import type { InputPool } from "./input-pool.js";
import { nearbyScenario, type Scenario, type SearchSubject, scenarioKey, someScenario } from "./scenario.js";

/** How running one scenario went. */
export interface RunFeedback {
  /** The code ran to a result, so that finding no fault means something. */
  counts: boolean;
  wasSlow: boolean;
  /** The branches that it took. A scenario with a new one is varied further. */
  trail: readonly (string | number)[];
  reachesChange: boolean;
}

/** The scenarios that are worth varying, and the source of the next ones. */
export class Corpus {
  private readonly subject: SearchSubject;
  private readonly pool: InputPool;
  private readonly waiting: Scenario[];
  private readonly tried = new Set<string>();
  private readonly marks = new Set<string | number>();
  private readonly kept: Scenario[] = [];
  private readonly nearChange: Scenario[] = [];

  constructor(subject: SearchSubject, pool: InputPool) {
    this.subject = subject;
    this.pool = pool;
    this.waiting = [...subject.seeds];
  }

  /** Gives fewer than `count` once few untried inputs are left. */
  next(count: number): Scenario[] {
    const batch: Scenario[] = [];
    for (let tries = 0; batch.length < count && tries < count * 5 + 50; tries++) {
      const scenario = this.waiting.shift() ?? this.generate();
      const key = scenarioKey(scenario);
      if (!this.tried.has(key)) batch.push(scenario);
      this.tried.add(key);
    }
    return batch;
  }

  learn(batch: readonly Scenario[], feedback: readonly RunFeedback[]): void {
    for (const [at, { trail, counts, reachesChange, wasSlow }] of feedback.entries()) {
      const known = this.marks.size;
      for (const mark of trail) this.marks.add(mark);
      const scenario = batch[at];
      // Keeping a few that show nothing new lets the search drift, as a fault two edits away needs.
      const isWorthKeeping = this.marks.size > known || (counts && this.pool.random.chance(0.03));
      if (!scenario || wasSlow || !isWorthKeeping) continue;
      this.kept.push(scenario);
      if (reachesChange && counts) this.nearChange.push(scenario);
    }
  }

  private generate(): Scenario {
    const { subject, pool } = this;
    const { random } = pool;
    const from = (scenarios: readonly Scenario[], weight: number): [number, () => Scenario] => [
      scenarios.length > 0 ? weight : 0,
      () => {
        let scenario = random.pick(scenarios);
        for (let edits = random.pick([1, 1, 2, 3]); edits > 0; edits--)
          scenario = nearbyScenario(scenario, subject, pool);
        return scenario;
      },
    ];
    return random.weighted(
      [3, () => someScenario(subject, pool)],
      from(subject.seeds, 2),
      from(this.kept, 2),
      from(this.nearChange, 3),
    );
  }
}
