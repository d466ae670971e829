import { optionFor, type Shape } from "../../../core/behaviour/shape.js";
import { fieldsOf, float, type InputValue, int, type Pair, record } from "../../../core/behaviour/value.js";
import { unique } from "../../../core/collections.js";

/** Values of the same shape that are easier to read than this one, the boldest first. */
export function simpler(value: InputValue, whole: Shape): InputValue[] {
  const shape = optionFor(value, whole);
  if (!shape || shape.kind === "exactly") return [];
  switch (value.kind) {
    case "int": {
      const [low, high] = (shape.kind === "int" && shape.range) || [Number.NEGATIVE_INFINITY, Number.POSITIVE_INFINITY];
      const smaller = smallerIntegers(BigInt(value.text));
      return smaller.filter((number) => low <= number && number <= high).map(int);
    }
    case "float":
      return plainerFloats(Number(value.text)).map(float);
    case "string":
    case "bytes":
      return shape.kind === "string" && shape.form ? [] : plainerTexts(value.text).map((text) => ({ ...value, text }));
    case "bool":
      return value.is ? [{ kind: "bool", is: false }] : [];
    case "sequence": {
      const shapeAt = (at: number): Shape =>
        shape.kind === "tuple" ? (shape.items[at] ?? whole) : shape.kind === "sequence" ? shape.item : whole;
      const fewer = shape.kind === "tuple" ? [] : shorter(value.items);
      const plainer = eachSimpler(value.items, (item, at) => simpler(item, shapeAt(at)));
      return [...fewer, ...plainer].map((items) => ({ ...value, items }));
    }
    case "mapping": {
      if (shape.kind === "record") return simplerRecords(fieldsOf(value), shape);
      if (shape.kind !== "mapping") return [];
      const plainer = eachSimpler(value.pairs, ([key, held]) => [
        ...simpler(held, shape.value).map((other): Pair => [key, other]),
        ...simpler(key, shape.key).map((other): Pair => [other, held]),
      ]);
      return [...shorter(value.pairs), ...plainer].map((pairs) => ({ ...value, pairs }));
    }
    case "built":
      if (shape.kind !== "built") return [];
      return [
        ...simpler(value.named, shape.named).map((named) => ({ ...value, named })),
        ...simpler(value.args, shape.args).map((args) => ({ ...value, args })),
      ];
    default:
      return [];
  }
}

function simplerRecords(fields: ReadonlyMap<string, InputValue>, shape: Shape & { kind: "record" }): InputValue[] {
  const given = shape.fields.filter(({ name }) => fields.has(name));
  const fewer = given.filter(({ optional }) => optional).map(({ name }) => [...fields].filter(([key]) => key !== name));
  const plainer = eachSimpler([...fields], ([name, held]) => {
    const field = given.find((one) => one.name === name);
    return field ? simpler(held, field.shape).map((other): [string, InputValue] => [name, other]) : [];
  });
  return [...fewer, ...plainer].map(record);
}

/** The list without all of it, each half, each quarter, and so on down to each item. */
export function shorter<T>(list: readonly T[]): T[][] {
  const lists: T[][] = [];
  for (let size = list.length; size > 0; size = Math.floor(size / 2))
    for (let at = 0; at < list.length; at += size) lists.push(list.toSpliced(at, size));
  return lists;
}

export function eachSimpler<T>(list: readonly T[], simplify: (item: T, at: number) => T[]): T[][] {
  return list.slice(0, 24).flatMap((item, at) => simplify(item, at).map((other) => list.with(at, other)));
}

function smallerIntegers(number: bigint): bigint[] {
  const size = (of: bigint): bigint => (of < 0n ? -of : of);
  const closer = [0n, 1n, -1n, 2n, number / 1000n, number / 10n];
  for (let step = number / 2n; step !== 0n; step /= 2n) closer.push(number - step);
  return unique(closer.filter((other) => size(other) < size(number)).concat(number < 0n ? [-number] : []));
}

function plainerFloats(number: number): number[] {
  if (!Number.isFinite(number)) return [0, 1];
  if (Number.isInteger(number))
    return smallerIntegers(BigInt(number))
      .map(Number)
      .filter((other) => other !== number);
  const rounder = [
    0,
    1,
    0.5,
    Math.trunc(number),
    Math.ceil(number),
    ...[1, 2, 3].map((places) => Number(number.toFixed(places))),
  ];
  const nearer = [Number((number % 1).toPrecision(6)), Math.abs(number)];
  const cost = (of: number): number => String(of).length * 1e6 + Math.min(Math.abs(of), 1e5);
  return unique([...rounder, ...nearer].map((other) => other || 0)).filter((other) => cost(other) < cost(number));
}

function plainerTexts(text: string): string[] {
  const letters = Array.from(text);
  const plainer = letters.length > 8 ? [] : eachSimpler(letters, (letter) => (/[ -~]/.test(letter) ? [] : ["a"]));
  return unique([...shorter(letters), ...plainer].map((rest) => rest.join("")));
}
