import { z } from "zod";

/** Something with a name. `module` is a path in the repository, an installed module, or "" for a built-in. */
export const Reference = z.object({ module: z.string(), name: z.string() });
export type Reference = z.infer<typeof Reference>;

const SequenceType = z.enum(["list", "tuple", "set", "frozenset", "iterator"]);
export type SequenceType = z.infer<typeof SequenceType>;

/** `plain` is a Python dict or a JavaScript object. */
export type MappingType = "plain" | "Map";
export type Pair = readonly [Value, Value];

/** An input in either language, as the recipe that makes it. Numbers are text, which holds NaN and long integers. */
export type Value =
  | { kind: "int" | "float" | "string" | "bytes" | "source"; text: string }
  | { kind: "bool"; is: boolean }
  | { kind: "reference"; to: Reference }
  | { kind: "sequence"; type: SequenceType; items: readonly Value[] }
  | { kind: "mapping"; type: MappingType; pairs: readonly Pair[] }
  | { kind: "built"; maker: Reference; args: Value; named: Value };

export const Value: z.ZodType<Value> = z.lazy(() =>
  z.discriminatedUnion("kind", [
    z.object({ kind: z.literal("int"), text: z.string().regex(/^-?\d+$/) }),
    z.object({ kind: z.enum(["float", "string", "bytes", "source"]), text: z.string() }),
    z.object({ kind: z.literal("bool"), is: z.boolean() }),
    z.object({ kind: z.literal("reference"), to: Reference }),
    z.object({ kind: z.literal("sequence"), type: SequenceType, items: z.array(Value) }),
    z.object({ kind: z.literal("mapping"), type: z.enum(["plain", "Map"]), pairs: z.array(z.tuple([Value, Value])) }),
    z.object({ kind: z.literal("built"), maker: Reference, args: Value, named: Value }),
  ]),
);

export const int = (number: number | bigint): Value => ({ kind: "int", text: String(BigInt(number)) });
export const float = (number: number): Value => ({ kind: "float", text: Object.is(number, -0) ? "-0" : `${number}` });
export const string = (text: string): Value => ({ kind: "string", text });
export const source = (text: string): Value => ({ kind: "source", text });

export function record(fields: Iterable<readonly [string, Value]>): Value {
  return { kind: "mapping", type: "plain", pairs: [...fields].map(([name, value]) => [string(name), value]) };
}

/** The entries of a mapping that have text for a key. */
export function fieldsOf(value: Value): Map<string, Value> {
  const pairs = value.kind === "mapping" ? value.pairs : [];
  return new Map(pairs.flatMap(([key, held]) => (key.kind === "string" ? [[key.text, held] as const] : [])));
}

export function itemsOf(value: Value | undefined): readonly Value[] {
  return value?.kind === "sequence" ? value.items : [];
}

/** The value and all that it holds. */
export function partsOf(value: Value): Value[] {
  if (value.kind === "sequence") return [value, ...value.items.flatMap(partsOf)];
  if (value.kind === "mapping") return [value, ...value.pairs.flat().flatMap(partsOf)];
  return value.kind === "built" ? [value, ...partsOf(value.args), ...partsOf(value.named)] : [value];
}

export function isSame(a: Value, b: Value): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

/** Data of a settings file, as a value. `nothing` is the language's word for null. */
export function fromJson(data: unknown, nothing: string): Value {
  if (typeof data === "number") return Number.isInteger(data) ? int(data) : float(data);
  if (typeof data === "string") return string(data);
  if (typeof data === "boolean") return { kind: "bool", is: data };
  if (typeof data !== "object" || data === null) return source(nothing);
  if (Array.isArray(data))
    return { kind: "sequence", type: "list", items: data.map((item) => fromJson(item, nothing)) };
  return record(Object.entries(data).map(([name, held]) => [name, fromJson(held, nothing)]));
}
