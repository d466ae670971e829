import type { Constants } from "../../core/behaviour/outline.js";
import {
  definitionsIn,
  idOf,
  type Located,
  type Member,
  type OutlinedDefinition,
} from "../../core/behaviour/outline.js";
import { fieldsOf, type InputValue, itemsOf, record } from "../../core/behaviour/value.js";
import { groupBy, unique } from "../../core/collections.js";
import type { Dialect } from "../../languages/behaviour/dialect.js";
import { domainOf, withBases } from "../../languages/behaviour/domain.js";
import { dialectOf } from "../../languages/registry.js";
import { bindArguments } from "./calls.js";
import type { OutlineCache } from "./outline-cache.js";
import type { RecordedCall } from "./recording.js";
import type { InputHints } from "./rules/input-pool.js";
import { type InputPool, inputPoolFor } from "./rules/input-pool.js";
import { dependsOn } from "./rules/plan.js";
import { argumentsIn, type Callable, type Scenario, type SearchSubject, scenarioKey } from "./rules/scenario.js";

const MAX_SEEDS = 300;
const MAX_PEERS = 6;
const MAX_DEFINITIONS = 40;

/** The definition that a name stands for, where it is only imported. */
export function resolved(located: Located, sources: OutlineCache): Located {
  return located.definition.kind === "import"
    ? (sources.lookupFrom(located.path)(located.definition.name) ?? located)
    : located;
}

/** The public functions that share a module's variable with this one, and so can show what it did to that. */
export function peersOf({ path, definition }: Located, old: OutlineCache, now: OutlineCache): Located[] {
  const outline = old.outlines.get(path);
  const own = outline && definition.kind === "function" ? definitionsIn(outline) : [];
  const state = reachOf({ path, definition }, old).filter(({ isState }) => isState);
  const isKept = ({ name, isPublic, kind }: OutlinedDefinition): boolean =>
    isPublic && kind === "function" && Boolean(now.outlines.get(path)?.definitions.has(name));
  return own
    .filter((peer) => isKept(peer.definition) && state.some(({ name }) => peer.definition.uses.has(name)))
    .slice(0, MAX_PEERS);
}

/** What a class became, and the names that its old tests use. */
export interface NewClass {
  definition: OutlinedDefinition;
  tested: ReadonlySet<string>;
}

/** The members to call in both versions. */
function sharedMembers({ members, fields }: OutlinedDefinition, newClass?: NewClass): Member[] {
  if (!newClass) return members;
  // A method that only its own class calls is a helper, whatever its name says, and may go or change with its callers.
  const isHelper = ({ name, parameters }: Member): boolean =>
    !newClass.tested.has(name) &&
    members.some((other) => other.name !== name && other.fingerprint.includes(`. ${name})`)) &&
    newClass.definition.members.find((other) => other.name === name)?.parameters.length !== parameters.length;
  const formerFields = newClass.definition.members.filter(
    ({ name, access }) => access === "get" && typeof fields.get(name) === "string",
  );
  return [...members.filter((member) => !isHelper(member)), ...formerFields];
}

/** How to call a definition. */
export function subjectFor(
  located: Located,
  sources: OutlineCache,
  dialect: Dialect,
  calls: readonly RecordedCall[],
  newClass?: NewClass,
): SearchSubject {
  const { path } = located;
  const lookup = sources.lookupFrom(path);
  const definition = withBases(resolved(located, sources).definition, lookup);
  const own = calls.filter((call) => call.path === path && call.name === definition.name);
  const words = new Set(reachOf(located, sources).flatMap(({ uses }) => [...uses]));
  const isClass = definition.kind === "class";

  const argsOf = (call: RecordedCall, { parameters }: Pick<Callable, "parameters">): InputValue =>
    bindArguments(parameters, itemsOf(call.args), fieldsOf(call.named));
  const entryFor = (member: Omit<Callable, "domain">, key: string | null): Callable => {
    const seen = own.filter((call) => call.member === key).map((call) => argsOf(call, member));
    const isGuessed = seen.length === 0 && member.parameters.some(({ type, optional }) => type === null && !optional);
    return { ...member, isGuessed, domain: domainOf(member.parameters, dialect, lookup, { seen, words }) };
  };
  const access = isClass ? "new" : definition.kind === "value" ? "get" : "call";
  const start = entryFor(
    {
      name: definition.name,
      reference: { module: path, name: definition.name },
      access,
      parameters: definition.parameters ?? [],
      returns: definition.returns,
      isChanged: true,
    },
    isClass ? "constructor" : null,
  );
  const isChanged = ({ name, fingerprint }: Member): boolean =>
    !newClass?.definition.members.some((other) => other.name === name && other.fingerprint === fingerprint);
  const members = sharedMembers(definition, newClass).map((member) =>
    entryFor({ ...member, reference: null, isChanged: isChanged(member) }, member.name),
  );

  const scenariosOf = (steps: readonly RecordedCall[]): Scenario[] => {
    const construction = steps.find(({ member }) => member === "constructor");
    if (!construction && start.parameters.some(({ optional }) => !optional)) return [];
    const uses = steps.flatMap((call) => {
      const entry = members.find(
        ({ name, access: how }) => name === call.member && (how !== "get" || itemsOf(call.args).length === 0),
      );
      return entry ? { entry, args: argsOf(call, entry) } : [];
    });
    return [[{ entry: start, args: construction ? argsOf(construction, start) : record([]) }, ...uses]];
  };
  const seeds = isClass
    ? [...groupBy(own, ({ receiver }) => receiver).values()].flatMap(scenariosOf)
    : own.map((call) => [{ entry: start, args: argsOf(call, start) }]);
  return { start, members, seeds: spread([...new Map(seeds.map((seed) => [scenarioKey(seed), seed])).values()]) };
}

/** Of many seeds, some from every part of the test suite. */
function spread(seeds: readonly Scenario[]): Scenario[] {
  const stride = Math.ceil(seeds.length / MAX_SEEDS);
  return seeds.filter((_, at) => at % stride === 0);
}

/** A definition, and what it uses among the files that were read, nearest first. */
export function reachOf(start: Located, sources: OutlineCache): OutlinedDefinition[] {
  const everything = [...sources.outlines.values()].flatMap(definitionsIn);
  const reached = new Map([[start.definition, start]]);
  for (const user of reached.values()) {
    if (reached.size > MAX_DEFINITIONS) break;
    for (const used of everything)
      if (dependsOn(user, used, sources.outlines.get(user.path))) reached.set(used.definition, used);
  }
  return [...reached.keys()];
}

/** What to draw a subject's inputs from, given the code that it reaches in each version. */
export function poolFor(
  located: Located,
  { seeds }: SearchSubject,
  dialect: Dialect,
  old: readonly OutlinedDefinition[],
  now = old,
): InputPool {
  const all = (definitions: readonly OutlinedDefinition[]): Constants => ({
    numbers: unique(definitions.flatMap(({ constants }) => constants.numbers)),
    strings: unique(definitions.flatMap(({ constants }) => constants.strings)),
  });
  const inOneOnly = <T>(a: readonly T[], b: readonly T[]): T[] =>
    [...a, ...b].filter((item) => a.includes(item) !== b.includes(item));
  const [before, after] = [all(old), all(now)];
  const hints: InputHints = {
    constants: all([...old, ...now]),
    changed: { numbers: inOneOnly(before.numbers, after.numbers), strings: inOneOnly(before.strings, after.strings) },
    hasLongIntegers: dialect.hasLongIntegers,
    mindsNegativeZero: [...old, ...now].some(({ uses }) => dialect.signOfZero.some((word) => uses.has(word))),
  };
  return inputPoolFor(idOf(located), hints, seeds.flatMap(argumentsIn));
}

/** The files of the repository that a subject's inputs refer to. */
export function modulesOf(subject: SearchSubject): string[] {
  const modules = new Set<string>();
  JSON.stringify(
    [subject.start, subject.members, subject.seeds.flat().map(({ args }) => args)],
    (key, value: unknown) => {
      if (key === "module" && typeof value === "string" && dialectOf(value)) modules.add(value);
      return value;
    },
  );
  return [...modules];
}
