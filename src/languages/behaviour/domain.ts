import type { Located, Member, OutlinedDefinition, Parameter } from "../../core/behaviour/outline.js";
import {
  built,
  either,
  exactly,
  type Field,
  listOf,
  refined,
  type Shape,
  UNKNOWN_SHAPE,
} from "../../core/behaviour/shape.js";
import { fieldsOf, type InputValue, string } from "../../core/behaviour/value.js";
import type { Dialect, TypeScope } from "./dialect.js";
import { NEVER, possible } from "./never.js";

/** Finds a definition by its name, as one module would. */
export type Lookup = (name: string) => Located | undefined;

const MAX_NESTING = 4;
const MAX_TYPE_DEPTH = 20;
const MAX_TYPES = 500;
const KEYWORDS = either(["a", "b", "key"].map((name) => exactly(string(name))));

/** A class with all that it inherits from the project's other classes. */
export function withBases(definition: OutlinedDefinition, lookup: Lookup, depth = 0): OutlinedDefinition {
  const bases =
    depth > MAX_NESTING
      ? []
      : definition.bases
          .flatMap((name) => lookup(name)?.definition ?? [])
          .map((base) => withBases(base, lookup, depth + 1));
  const keyOf = ({ name, access }: Member): string => `${access} ${name}`;
  const members = [...bases.toReversed().flatMap((base) => base.members), ...definition.members];
  const inherited = bases.find((base) => base.parameters)?.parameters ?? null;
  const addsFields =
    definition.parameters?.every(({ passing }) => passing === "name") &&
    inherited?.every(({ passing }) => passing === "name");
  return {
    ...definition,
    parameters: addsFields
      ? [...(inherited ?? []), ...(definition.parameters ?? [])]
      : (definition.parameters ?? inherited),
    members: [...new Map(members.map((member) => [keyOf(member), member])).values()],
  };
}

function scopeFor(
  dialect: Dialect,
  lookup: Lookup,
  within: readonly string[],
  budget = { types: MAX_TYPES },
): TypeScope {
  let depth = 0;
  const scope: TypeScope = {
    shapeOf(type) {
      // A type in a string or a comment is past the parser's limit on nesting.
      if (type === null || depth > MAX_TYPE_DEPTH) return UNKNOWN_SHAPE;
      depth++;
      const shape = dialect.shapeOf(type.trim(), scope);
      depth--;
      return shape;
    },
    named(name) {
      const found = lookup(name);
      if (!found || found.definition.kind === "function") return undefined;
      const isRepeated = within.filter((outer) => outer === name).length > 1;
      if (isRepeated || within.length > MAX_NESTING || budget.types-- <= 0) return NEVER;
      const inner = scopeFor(dialect, lookup, [...within, name], budget);
      const { kind, alias, choices, parameters, bases } = withBases(found.definition, lookup);
      if (choices.length > 0)
        return either(
          choices.map((choice) =>
            exactly({ kind: "reference", to: { module: found.path, name: `${name}.${choice}` } }),
          ),
        );
      if (kind !== "class") return inner.shapeOf(alias);
      if (bases.includes("Protocol")) return UNKNOWN_SHAPE;
      const fields = (parameters ?? [])
        .filter(({ passing }) => !passing.endsWith("rest"))
        .flatMap((parameter) => declared(parameter, dialect, inner, false) ?? []);
      if (bases.includes("TypedDict")) return { kind: "record", fields };
      return dialect.hasNamedArguments
        ? built(found.path, name, [], fields)
        : built(
            found.path,
            name,
            fields.map(({ shape }) => shape),
          );
    },
  };
  return scope;
}

/** Null for a parameter that is best left to its default. */
function declared(
  { name, passing, optional, type, guess }: Parameter,
  dialect: Dialect,
  scope: TypeScope,
  wasSeen: boolean,
): Field | null {
  if (guess === "Never" && type === null && !wasSeen) return null;
  const guessed = guess === "Never" ? UNKNOWN_SHAPE : scope.shapeOf(guess);
  const stated = scope.shapeOf(type);
  const shape: Shape = stated.kind === "unknown" && !stated.guess ? { kind: "unknown", guess: guessed } : stated;
  if (passing === "named-rest")
    return { name, optional, shape: { kind: "mapping", type: "plain", key: KEYWORDS, value: shape } };

  return {
    name,
    optional,
    shape: passing === "rest" && (shape.kind !== "sequence" || dialect.typesEachRestItem) ? listOf(shape) : shape,
  };
}

export interface Observations {
  /** The arguments of recorded calls, each as a record. */
  seen: readonly InputValue[];
  /** The names that the code uses. */
  words: ReadonlySet<string>;
}

/** The arguments that types and recorded calls allow, as the shape of a record. */
export function domainOf(
  parameters: readonly Parameter[],
  dialect: Dialect,
  lookup: Lookup,
  { seen, words }: Observations,
): Shape {
  const scope = scopeFor(dialect, lookup, []);
  const calls = seen.map(fieldsOf);
  const fields = parameters.flatMap((parameter): Field[] => {
    const field = declared(
      parameter,
      dialect,
      scope,
      calls.some((call) => call.has(parameter.name)),
    );
    if (!field) return [];
    const isLeftOut = !dialect.hasNamedArguments && calls.some((call) => !call.has(parameter.name));
    return [
      {
        ...field,
        optional: field.optional || isLeftOut,
        shape: possible(dialect.withSubtypes?.(field.shape) ?? field.shape),
      },
    ];
  });
  return refined({ kind: "record", fields }, seen, words);
}
