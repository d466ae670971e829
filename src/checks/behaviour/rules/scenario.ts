import type { Member } from "../../../core/behaviour/outline.js";
import type { Shape } from "../../../core/behaviour/shape.js";
import { fieldsOf, type InputValue, partsOf, type Reference } from "../../../core/behaviour/value.js";
import { generate, vary, varyList } from "./generate.js";
import type { InputPool } from "./input-pool.js";
import { eachSimpler, shorter, simpler } from "./simpler.js";

/** Something that can be called. Its arguments are one record, with a field for each parameter. */
export interface Callable extends Pick<Member, "name" | "parameters" | "returns"> {
  /** With a reference it starts afresh. Without one it is a member of what the last start gave. */
  reference: Reference | null;
  access: Member["access"] | "new";
  domain: Shape;
  isChanged: boolean;
  /** Neither a type nor a recorded call says what some parameter takes. */
  isGuessed?: boolean;
}

export interface ScenarioStep {
  entry: Callable;
  args: InputValue;
}

/** One input: a call, or a short sequence of calls. */
export type Scenario = readonly ScenarioStep[];

/** A function or a class, as a search sees it. */
export interface SearchSubject {
  start: Callable;
  members: readonly Callable[];
  /** What the tests did with it. */
  seeds: readonly Scenario[];
}

const MAX_STEPS = 128;

export function argumentsIn(scenario: Scenario): InputValue[] {
  return scenario.flatMap(({ args }) => [...fieldsOf(args).values()]);
}

export function scenarioKey(scenario: Scenario): string {
  return JSON.stringify(scenario.map(({ entry, args }) => [entry.name, entry.access, args]));
}

function someStep(entry: Callable, pool: InputPool): ScenarioStep {
  return { entry, args: generate(entry.domain, pool) };
}

function someMemberStep({ members }: SearchSubject, pool: InputPool): ScenarioStep {
  const changed = members.filter(({ isChanged }) => isChanged);
  return someStep(pool.random.pick(changed.length > 0 && pool.random.chance(0.4) ? changed : members), pool);
}

export function someScenario(subject: SearchSubject, pool: InputPool): Scenario {
  const { random } = pool;
  pool.usedParts = [];
  const start = someStep(subject.start, pool);
  if (subject.members.length === 0) return [start];
  const run = random.chance(0.05) ? longRun(subject, pool) : [];
  return [
    start,
    ...run,
    ...random.times(random.between(1, random.pick([3, 6, 12])), () => someMemberStep(subject, pool)),
  ];
}

/** One member, called a little more often than some constant says: enough to fill an object to its limit. */
function longRun(subject: SearchSubject, pool: InputPool): ScenarioStep[] {
  const { random } = pool;
  const { entry } = someMemberStep(subject, pool);
  const limits = pool.numbers.filter((number) => Number.isInteger(number) && number > 2 && number <= 100);
  return random.times(Math.ceil(random.pick([8, ...limits]) * 1.2) + 1, () => {
    pool.usedParts = [];
    return someStep(entry, pool);
  });
}

export function nearbyScenario(scenario: Scenario, subject: SearchSubject, pool: InputPool): Scenario {
  const { random } = pool;
  const [first, ...rest] = scenario;
  if (!first) return someScenario(subject, pool);
  pool.usedParts = argumentsIn(scenario).flatMap(partsOf).slice(0, 60);
  const change = ({ entry, args }: ScenarioStep): ScenarioStep => ({ entry, args: vary(args, entry.domain, pool) });
  // A second call, with the same arguments or nearly so, is what shows a stale cache or a shared default.
  if (subject.members.length === 0)
    return random.chance(0.06) ? [first, random.pick([first, change(first)])] : [change(first)];
  if (random.chance(0.2)) return [change(first), ...rest];
  return [first, ...varyList(rest, pool, () => someMemberStep(subject, pool), change)].slice(0, MAX_STEPS);
}

export function simplerScenarios(scenario: Scenario): Scenario[] {
  const fewer = shorter(scenario).filter(([first]) => first?.entry.reference);
  const plainer = eachSimpler(scenario, ({ entry, args }) =>
    simpler(args, entry.domain).map((other) => ({ entry, args: other })),
  );
  return [...fewer, ...plainer];
}
