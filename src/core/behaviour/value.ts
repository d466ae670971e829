import { z } from "zod";

/** Something with a name. `module` is a path in the repository, an installed module, or "" for a built-in. */
export const Reference = z.object({ module: z.string(), name: z.string() });
export type Reference = z.infer<typeof Reference>;

const SequenceType = z.enum(["list", "tuple", "set", "frozenset", "iterator"]);
export type SequenceType = z.infer<typeof SequenceType>;

/** `plain` is a Python dict or a JavaScript object. */
export type MappingType = "plain" | "Map";
export type Pair = readonly [InputValue, InputValue];

/** An input in either language, as the recipe that makes it. Numbers are text, which holds NaN and long integers. */
export type InputValue =
  | { kind: "int" | "float" | "string" | "bytes" | "source"; text: string }
  | { kind: "bool"; is: boolean }
  | { kind: "reference"; to: Reference }
  | { kind: "sequence"; type: SequenceType; items: readonly InputValue[] }
  | { kind: "mapping"; type: MappingType; pairs: readonly Pair[] }
  | { kind: "built"; maker: Reference; args: InputValue; named: InputValue };

export const InputValue: z.ZodType<InputValue> = z.lazy(() =>
  z.discriminatedUnion("kind", [
    z.object({ kind: z.literal("int"), text: z.string().regex(/^-?\d+$/) }),
    z.object({ kind: z.enum(["float", "string", "bytes", "source"]), text: z.string() }),
    z.object({ kind: z.literal("bool"), is: z.boolean() }),
    z.object({ kind: z.literal("reference"), to: Reference }),
    z.object({ kind: z.literal("sequence"), type: SequenceType, items: z.array(InputValue) }),
    z.object({
      kind: z.literal("mapping"),
      type: z.enum(["plain", "Map"]),
      pairs: z.array(z.tuple([InputValue, InputValue])),
    }),
    z.object({ kind: z.literal("built"), maker: Reference, args: InputValue, named: InputValue }),
  ]),
);

export const int = (number: number | bigint): InputValue => ({ kind: "int", text: String(BigInt(number)) });
export const float = (number: number): InputValue => ({
  kind: "float",
  text: Object.is(number, -0) ? "-0" : `${number}`,
});
export const string = (text: string): InputValue => ({ kind: "string", text });
export const source = (text: string): InputValue => ({ kind: "source", text });

export function record(fields: Iterable<readonly [string, InputValue]>): InputValue {
  return { kind: "mapping", type: "plain", pairs: [...fields].map(([name, value]) => [string(name), value]) };
}

/** The entries of a mapping that have text for a key. */
export function fieldsOf(value: InputValue): Map<string, InputValue> {
  const pairs = value.kind === "mapping" ? value.pairs : [];
  return new Map(pairs.flatMap(([key, held]) => (key.kind === "string" ? [[key.text, held] as const] : [])));
}

export function itemsOf(value: InputValue | undefined): readonly InputValue[] {
  return value?.kind === "sequence" ? value.items : [];
}

/** The value and all that it holds. */
export function partsOf(value: InputValue): InputValue[] {
  if (value.kind === "sequence") return [value, ...value.items.flatMap(partsOf)];
  if (value.kind === "mapping") return [value, ...value.pairs.flat().flatMap(partsOf)];
  return value.kind === "built" ? [value, ...partsOf(value.args), ...partsOf(value.named)] : [value];
}

export function isSame(a: InputValue, b: InputValue): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

/** Data of a settings file, as a value. `nothing` is the language's word for null. */
export function fromJson(data: unknown, nothing: string): InputValue {
  if (typeof data === "number") return Number.isInteger(data) ? int(data) : float(data);
  if (typeof data === "string") return string(data);
  if (typeof data === "boolean") return { kind: "bool", is: data };
  if (typeof data !== "object" || data === null) return source(nothing);
  if (Array.isArray(data))
    return { kind: "sequence", type: "list", items: data.map((item) => fromJson(item, nothing)) };
  return record(Object.entries(data).map(([name, held]) => [name, fromJson(held, nothing)]));
}
