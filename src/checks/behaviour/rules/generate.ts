import { fits, INT, optionFor, type Shape } from "../../../core/behaviour/shape.js";
import {
  fieldsOf,
  float,
  type InputValue,
  int,
  isSame,
  type Pair,
  record,
  string,
} from "../../../core/behaviour/value.js";
import type { InputPool } from "./input-pool.js";
import { nearbyFloat, nearbyInteger, someFloat, someInteger } from "./numbers.js";
import { nearbyString, someString } from "./strings.js";

const MAX_ITEMS = 120;

/** A new value of a shape. */
export function generate(shape: Shape, pool: InputPool, depth = 0): InputValue {
  const { random, usedParts } = pool;
  const isScalar =
    shape.kind === "float" || (shape.kind === "int" && !shape.range) || (shape.kind === "string" && !shape.form);
  const echo =
    isScalar && random.chance(0.25) ? random.pick(usedParts.filter((value) => fits(value, shape))) : undefined;
  const value = echo ?? fresh(shape, pool, depth);
  if (isScalar) usedParts.push(value);
  return value;
}

function fresh(shape: Shape, pool: InputPool, depth: number): InputValue {
  const { random } = pool;
  const inner = (part: Shape): InputValue => generate(part, pool, depth + 1);
  switch (shape.kind) {
    case "unknown":
      return inner(shape.guess ?? INT);
    case "exactly":
      return shape.value;
    case "either":
      return generate(random.pick(shape.options), pool, depth);
    case "int":
      if (!shape.range) return int(someInteger(pool));
      return int(random.chance(0.25) ? random.pick(shape.range) : random.between(...shape.range));
    case "float":
      return float(someFloat(pool, shape.finite));
    case "string":
      return string(someString(pool, shape.form));
    case "bytes":
      return { kind: "bytes", text: someString(pool) };
    case "bool":
      return { kind: "bool", is: random.chance(0.5) };
    case "sequence":
      return {
        kind: "sequence",
        type: shape.type,
        items: random.times(someLength(pool, depth), () => inner(shape.item)),
      };
    case "tuple":
      return { kind: "sequence", type: shape.type, items: shape.items.map(inner) };
    case "mapping": {
      const pairs = random.times(someLength(pool, depth), (): Pair => [inner(shape.key), inner(shape.value)]);
      return { kind: "mapping", type: shape.type, pairs: withDistinctKeys(pairs) };
    }
    case "record": {
      const share = Math.min(0.5, 3 / shape.fields.length);
      const given = shape.fields.filter(({ optional }) => !optional || random.chance(share));
      return record(given.map((field) => [field.name, inner(field.shape)]));
    }
    case "built":
      return { kind: "built", maker: shape.maker, args: inner(shape.args), named: inner(shape.named) };
  }
}

function someLength({ random, largeInputRate, numbers }: InputPool, depth: number): number {
  if (depth > 1) return random.between(0, depth > 4 ? 1 : 3);
  const nearConstant = (): number => Math.round(Math.abs(random.pick(numbers))) + random.between(0, 1);
  const length = random.weighted(
    [8, () => random.between(0, 4)],
    [3 * largeInputRate, () => random.between(4, 12)],
    [largeInputRate / 2, nearConstant],
  );
  return length > MAX_ITEMS ? 2 : length;
}

function withDistinctKeys(pairs: readonly Pair[]): Pair[] {
  return [...new Map(pairs.map((pair) => [JSON.stringify(pair[0]), pair])).values()];
}

/** A value like this one, and of the same shape. */
export function vary(value: InputValue, whole: Shape, pool: InputPool): InputValue {
  const { random } = pool;
  const shape = optionFor(value, whole);
  if (!shape || random.chance(whole.kind === "either" ? 0.2 : 0.08)) return generate(whole, pool, 1);

  if (value.kind === "int" && shape.kind === "int" && !shape.range) return int(nearbyInteger(BigInt(value.text), pool));
  if ("text" in value && shape.kind === "float") return float(nearbyFloat(Number(value.text), pool, shape.finite));
  if ("text" in value && (shape.kind === "bytes" || (shape.kind === "string" && !shape.form)))
    return { ...value, text: nearbyString(value.text, pool) };
  if (value.kind === "sequence" && shape.kind === "sequence") {
    const items = varyList(
      value.items,
      pool,
      () => generate(shape.item, pool, 2),
      (item) => vary(item, shape.item, pool),
    );
    return { ...value, items };
  }
  if (value.kind === "sequence" && shape.kind === "tuple") {
    const chosen = random.between(0, value.items.length - 1);
    return {
      ...value,
      items: value.items.map((item, at) => (at === chosen ? vary(item, shape.items[at] ?? INT, pool) : item)),
    };
  }
  if (value.kind === "mapping" && shape.kind === "mapping") {
    const pairs = varyList(
      value.pairs,
      pool,
      (): Pair => [generate(shape.key, pool, 2), generate(shape.value, pool, 2)],
      ([key, held]): Pair =>
        random.chance(0.3) ? [vary(key, shape.key, pool), held] : [key, vary(held, shape.value, pool)],
    );
    return { ...value, pairs: withDistinctKeys(pairs) };
  }
  if (shape.kind === "record" && shape.fields.length > 0) {
    const fields = fieldsOf(value);
    for (const { name, optional, shape: inner } of random.times(random.pick([1, 1, 1, 2, 3]), () =>
      random.pick(shape.fields),
    )) {
      const held = fields.get(name);
      if (held && optional && random.chance(0.2)) fields.delete(name);
      else fields.set(name, held && random.chance(0.85) ? vary(held, inner, pool) : generate(inner, pool, 1));
    }
    return record(fields);
  }
  if (value.kind === "built" && shape.kind === "built") {
    const named = vary(value.named, shape.named, pool);
    const isEnough = !isSame(named, value.named) && random.chance(0.7);
    return { ...value, named, args: isEnough ? value.args : vary(value.args, shape.args, pool) };
  }
  return generate(shape, pool, 1);
}

/** One edit of a list: an item changed, added, repeated, dropped or moved. */
export function varyList<T>(list: readonly T[], { random }: InputPool, make: () => T, change: (item: T) => T): T[] {
  if (list.length === 0) return [make()];
  const at = random.between(0, list.length - 1);
  const item = list[at] as T;
  const gap = random.between(0, list.length);
  return random
    .weighted(
      [6, () => list.with(at, change(item))],
      [3, () => list.toSpliced(gap, 0, make())],
      [2, () => list.toSpliced(gap, 0, random.chance(0.6) ? item : change(item))],
      [1, () => list.with(at, random.pick(list))],
      [2, () => list.toSpliced(at, 1)],
      [1, () => random.pick([list.slice(0, at), list.slice(at)])],
      [1, () => list.toSpliced(at, 1).toSpliced(gap, 0, item)],
      [0.5, () => list.toReversed()],
    )
    .slice(0, MAX_ITEMS);
}
