import type { Member } from "../../../core/behaviour/outline.js";
import type { Shape } from "../../../core/behaviour/shape.js";
import { fieldsOf, partsOf, type Reference, type Value } from "../../../core/behaviour/value.js";
import { generate, vary, varyList } from "./generate.js";
import type { InputPool } from "./input-pool.js";
import { eachSimpler, shorter, simpler } from "./simpler.js";

/** Something that can be called. Its arguments are one record, with a field for each parameter. */
export interface Entry extends Pick<Member, "name" | "parameters" | "returns"> {
  /** With a reference it starts afresh. Without one it is a member of what the last start gave. */
  reference: Reference | null;
  access: Member["access"] | "new";
  domain: Shape;
  isChanged: boolean;
  /** Neither a type nor a recorded call says what some parameter takes. */
  isGuessed?: boolean;
}

export interface Step {
  entry: Entry;
  args: Value;
}

/** One input: a call, or a short sequence of calls. */
export type Scenario = readonly Step[];

/** A function or a class, as a search sees it. */
export interface Subject {
  start: Entry;
  members: readonly Entry[];
  /** What the tests did with it. */
  seeds: readonly Scenario[];
}

const MAX_STEPS = 128;

export function argumentsIn(scenario: Scenario): Value[] {
  return scenario.flatMap(({ args }) => [...fieldsOf(args).values()]);
}

export function keyOf(scenario: Scenario): string {
  return JSON.stringify(scenario.map(({ entry, args }) => [entry.name, entry.access, args]));
}

function someStep(entry: Entry, pool: InputPool): Step {
  return { entry, args: generate(entry.domain, pool) };
}

function someMemberStep({ members }: Subject, pool: InputPool): Step {
  const changed = members.filter(({ isChanged }) => isChanged);
  return someStep(pool.dice.pick(changed.length > 0 && pool.dice.chance(0.4) ? changed : members), pool);
}

export function someScenario(subject: Subject, pool: InputPool): Scenario {
  const { dice } = pool;
  pool.usedParts = [];
  const start = someStep(subject.start, pool);
  if (subject.members.length === 0) return [start];
  const run = dice.chance(0.05) ? longRun(subject, pool) : [];
  return [start, ...run, ...dice.times(dice.between(1, dice.pick([3, 6, 12])), () => someMemberStep(subject, pool))];
}

/** One member, called a little more often than some constant says: enough to fill an object to its limit. */
function longRun(subject: Subject, pool: InputPool): Step[] {
  const { dice } = pool;
  const { entry } = someMemberStep(subject, pool);
  const limits = pool.numbers.filter((number) => Number.isInteger(number) && number > 2 && number <= 100);
  return dice.times(Math.ceil(dice.pick([8, ...limits]) * 1.2) + 1, () => {
    pool.usedParts = [];
    return someStep(entry, pool);
  });
}

export function nearbyScenario(scenario: Scenario, subject: Subject, pool: InputPool): Scenario {
  const { dice } = pool;
  const [first, ...rest] = scenario;
  if (!first) return someScenario(subject, pool);
  pool.usedParts = argumentsIn(scenario).flatMap(partsOf).slice(0, 60);
  const change = ({ entry, args }: Step): Step => ({ entry, args: vary(args, entry.domain, pool) });
  // A second call, with the same arguments or nearly so, is what shows a stale cache or a shared default.
  if (subject.members.length === 0)
    return dice.chance(0.06) ? [first, dice.pick([first, change(first)])] : [change(first)];
  if (dice.chance(0.2)) return [change(first), ...rest];
  return [first, ...varyList(rest, pool, () => someMemberStep(subject, pool), change)].slice(0, MAX_STEPS);
}

export function simplerScenarios(scenario: Scenario): Scenario[] {
  const fewer = shorter(scenario).filter(([first]) => first?.entry.reference);
  const plainer = eachSimpler(scenario, ({ entry, args }) =>
    simpler(args, entry.domain).map((other) => ({ entry, args: other })),
  );
  return [...fewer, ...plainer];
}
