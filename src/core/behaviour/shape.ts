import { groupBy, unique } from "../collections.js";
import {
  fieldsOf,
  type InputValue,
  isSame,
  itemsOf,
  type MappingType,
  type Reference,
  type SequenceType,
} from "./value.js";

export interface Field {
  name: string;
  shape: Shape;
  optional: boolean;
}

/** A domain of values. Inputs are made, varied and shrunk inside one. */
export type Shape =
  /** No type says. Recorded calls decide, or else `guess`. */
  | { kind: "unknown"; guess?: Shape }
  | { kind: "exactly"; value: InputValue }
  | { kind: "either"; options: readonly Shape[] }
  | { kind: "int"; range?: readonly [number, number] }
  /** Only a declared float takes in NaN and the infinities. */
  | { kind: "float"; finite: boolean }
  | { kind: "string"; form?: "decimal" | "character" }
  | { kind: "bool" | "bytes" }
  | { kind: "sequence"; type: SequenceType; item: Shape }
  | { kind: "tuple"; type: SequenceType; items: readonly Shape[] }
  | { kind: "mapping"; type: MappingType; key: Shape; value: Shape }
  | { kind: "record"; fields: readonly Field[] }
  | { kind: "built"; maker: Reference; args: Shape; named: Shape };

export const UNKNOWN_SHAPE: Shape = { kind: "unknown" };
export const INT: Shape = { kind: "int" };
export const STRING: Shape = { kind: "string" };

export const exactly = (value: InputValue): Shape => ({ kind: "exactly", value });
export const listOf = (item: Shape, type: SequenceType = "list"): Shape => ({ kind: "sequence", type, item });

export function either(shapes: readonly Shape[]): Shape {
  const options = shapes.flatMap(optionsOf);
  return options.length > 1 ? { kind: "either", options } : (options[0] ?? UNKNOWN_SHAPE);
}

export function optionsOf(shape: Shape): readonly Shape[] {
  return shape.kind === "either" ? shape.options : [shape];
}

export function built(module: string, name: string, args: readonly Shape[], fields: readonly Field[] = []): Shape {
  const positional: Shape = { kind: "tuple", type: "tuple", items: args };
  return { kind: "built", maker: { module, name }, args: positional, named: { kind: "record", fields } };
}

/** Whether a value is of a shape, at least on the outside. */
export function fits(value: InputValue, shape: Shape): boolean {
  switch (shape.kind) {
    case "unknown":
      return false;
    case "exactly":
      return isSame(value, shape.value);
    case "either":
      return shape.options.some((option) => fits(value, option));
    case "float":
      return value.kind === "float" || value.kind === "int";
    case "tuple":
      return value.kind === "sequence" && value.items.length === shape.items.length;
    case "record":
      return (
        value.kind === "mapping" && shape.fields.every(({ name, optional }) => optional || fieldsOf(value).has(name))
      );
    case "built":
      return value.kind === "built" && value.maker.name === shape.maker.name && fits(value.args, shape.args);
    default:
      return value.kind === shape.kind;
  }
}

/** The alternative of a shape that a value belongs to. */
export function optionFor(value: InputValue, shape: Shape): Shape | undefined {
  const fitting = optionsOf(shape).filter((option) => fits(value, option));
  const agrees = (option: Shape): boolean =>
    option.kind !== "record" ||
    option.fields.every(({ name, shape: inner }) => {
      const held = fieldsOf(value).get(name);
      return inner.kind !== "exactly" || held === undefined || fits(held, inner);
    });
  return fitting.length > 1 ? fitting.find(agrees) : fitting[0];
}

/** Fills what a declared shape leaves open from the values that were seen. `words` are the names that the code uses. */
export function refined(shape: Shape, seen: readonly InputValue[], words: ReadonlySet<string>): Shape {
  const own = seen.filter((value) => fits(value, shape));
  const inner = (part: Shape, pick: (value: InputValue) => readonly InputValue[] | InputValue | undefined): Shape =>
    refined(
      part,
      own.flatMap((value) => pick(value) ?? []),
      words,
    );
  const side = (index: 0 | 1) => (value: InputValue) =>
    value.kind === "mapping" ? value.pairs.map((pair) => pair[index]) : [];
  switch (shape.kind) {
    case "unknown":
      return seen.length > 0 ? observed(seen, words) : refined(shape.guess ?? INT, [], words);
    case "either": {
      const unclaimed = seen.filter((value) => !fits(value, shape));
      return either(shape.options.map((option) => refined(option, option.kind === "unknown" ? unclaimed : own, words)));
    }
    case "sequence":
      return { ...shape, item: inner(shape.item, itemsOf) };
    case "tuple":
      return { ...shape, items: shape.items.map((item, index) => inner(item, (value) => itemsOf(value)[index])) };
    case "mapping":
      return { ...shape, key: inner(shape.key, side(0)), value: inner(shape.value, side(1)) };
    case "record":
      return {
        ...shape,
        fields: shape.fields.map((one) => ({
          ...one,
          shape: inner(one.shape, (value) => fieldsOf(value).get(one.name)),
        })),
      };
    case "built":
      return {
        ...shape,
        args: inner(shape.args, (value) => (value.kind === "built" ? value.args : [])),
        named: inner(shape.named, (value) => (value.kind === "built" ? value.named : [])),
      };
    default:
      return shape;
  }
}

function observed(seen: readonly InputValue[], words: ReadonlySet<string>): Shape {
  const families = [...groupBy(seen, familyOf).values()];
  return either(families.map((values) => refined(outlineOf(values, words), values, words)));
}

function familyOf(value: InputValue): string {
  if (value.kind === "source" || value.kind === "reference") return JSON.stringify(value);
  if (value.kind === "built") return `${value.maker.name}/${itemsOf(value.args).length}`;
  return value.kind === "sequence" || value.kind === "mapping" ? value.type : value.kind;
}

/** The outside that values of one family share. */
function outlineOf(values: readonly InputValue[], words: ReadonlySet<string>): Shape {
  const [first] = values;
  if (!first) return UNKNOWN_SHAPE;
  switch (first.kind) {
    case "source":
    case "reference":
      return exactly(first);
    case "float":
      return { kind: "float", finite: true };
    case "sequence": {
      const isAlike = values.every((value) => itemsOf(value).length === first.items.length);
      const isMixed = unique(first.items.map(({ kind }) => (kind === "float" ? "int" : kind))).length > 1;
      const isRow = first.items.length <= 4 && first.items.length > 1 && (first.type === "tuple" || isMixed);
      return isAlike && isRow
        ? { kind: "tuple", type: first.type, items: first.items.map(() => UNKNOWN_SHAPE) }
        : listOf(UNKNOWN_SHAPE, first.type);
    }
    case "mapping": {
      const fields = sharedFields(values);
      // Keys that the code names are a record's fields. Any others are data.
      return first.type === "plain" && fields.some(({ name }) => words.has(name))
        ? { kind: "record", fields }
        : { kind: "mapping", type: first.type, key: { kind: "unknown", guess: STRING }, value: UNKNOWN_SHAPE };
    }
    case "built": {
      const { module, name } = first.maker;
      const args = itemsOf(first.args).map(
        (): Shape => (name === "Decimal" ? { kind: "string", form: "decimal" } : UNKNOWN_SHAPE),
      );
      return built(
        module,
        name,
        args,
        sharedFields(values.flatMap((value) => (value.kind === "built" ? value.named : []))),
      );
    }
    default:
      return { kind: first.kind };
  }
}

function sharedFields(values: readonly InputValue[]): Field[] {
  const all = values.map(fieldsOf);
  return unique(all.flatMap((fields) => [...fields.keys()])).map((name) => ({
    name,
    shape: UNKNOWN_SHAPE,
    optional: !all.every((fields) => fields.has(name)),
  }));
}
