import type { InputPool } from "./input-pool.js";

const EDGES = [2n ** 31n, 2n ** 32n, 2n ** 53n - 2n, 2n ** 53n + 1n, 10n ** 18n, 2n ** 64n];
const FRACTIONS = [0.5, 0.25, 0.1, 0.01, 0.001, 0.005, 0.05, 0.99, 0.999];
const NOT_FINITE = [Number.NaN, Number.NaN, Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];

/** A constant of the code, or what two of them make: `total - 500 > 2000` turns at 2500. */
function constant({ random, numbers, changedNumbers }: InputPool): number {
  const one = (): number => random.pick(changedNumbers.length > 0 && random.chance(0.5) ? changedNumbers : numbers);
  const made = random.weighted(
    [12, one],
    [1, () => -one()],
    [1, () => one() + one()],
    [1, () => one() - one()],
    [1, () => one() * one()],
    [1, () => one() / one()],
    [2, () => one() * random.between(2, 12)],
    [1, () => one() + random.between(0, 200)],
  );
  return Number.isFinite(made) ? made : 0;
}

export function someInteger(pool: InputPool): bigint {
  const { random, largeInputRate, hasLongIntegers } = pool;
  const near = (number: number): bigint => BigInt(Math.round(number)) + BigInt(random.pick([0, 0, 0, 1, -1]));
  const made = random.weighted(
    [4, () => BigInt(random.between(0, 4))],
    [4, () => BigInt(random.between(0, 20))],
    [2, () => BigInt(random.between(-12, -1))],
    [6, () => near(constant(pool))],
    [2 * largeInputRate, () => BigInt(random.between(-30, 130))],
    [2 * largeInputRate, () => BigInt(Math.round(10 ** (random.fraction() * 6)) * random.pick([1, 1, 1, -1]))],
    [0.5 * largeInputRate, () => near(random.pick([2, 10]) ** random.between(2, 12))],
    [
      0.3 * largeInputRate,
      () =>
        (random.pick(hasLongIntegers ? EDGES : EDGES.slice(0, 3)) + BigInt(random.between(-1, 1))) *
        random.pick([1n, 1n, -1n]),
    ],
  );
  return (made > 1000n || made < -1000n) && !random.chance(largeInputRate) ? made % 20n : made;
}

export function someFloat(pool: InputPool, finite: boolean): number {
  const { random, largeInputRate, mindsNegativeZero } = pool;
  const whole = (): number => Number(someInteger(pool));
  const made = random.weighted(
    [5, whole],
    [2, () => constant(pool)],
    [3, () => tidy((random.chance(0.5) ? whole() : constant(pool)) + random.pick(FRACTIONS) * random.pick([1, -1]))],
    [3, () => random.between(-500, 2000) / random.pick([10, 100, 1000])],
    [0.3 * largeInputRate, () => tidy(random.between(1, 99) * 10 ** random.between(-12, 30))],
    [finite ? 0 : 0.3 + 0.7 * largeInputRate, () => random.pick(NOT_FINITE)],
  );
  // As an input, -0 tells `x < 0 ? 0 : x` from `max(0, x)`, which only code that looks at the sign of zero cares about.
  return made === 0 ? (mindsNegativeZero && random.chance(0.5) ? -0 : 0) : made;
}

export function nearbyInteger(number: bigint, pool: InputPool): bigint {
  const { random, largeInputRate } = pool;
  const isRoomy = number < 10n ** 12n && number > -(10n ** 12n);
  return random.weighted(
    [5, () => number + BigInt(random.pick([1, -1, 1, -1, 2, -2]))],
    [2, () => number + BigInt(random.between(-10, 10))],
    [1, () => -number],
    [1, () => number / random.pick([2n, 10n])],
    [isRoomy ? largeInputRate : 0, () => number * random.pick([2n, 3n, 10n, 100n])],
    [5, () => someInteger(pool)],
  );
}

export function nearbyFloat(number: number, pool: InputPool, finite: boolean): number {
  const { random } = pool;
  if (!Number.isFinite(number) || random.chance(0.5)) return someFloat(pool, finite);
  const moved = random.pick([
    number + 1,
    number - 1,
    -number,
    number / 2,
    Math.round(number),
    number + random.pick(FRACTIONS),
  ]);
  return tidy(moved) || 0;
}

/** Drops the noise of binary arithmetic, so that an input reads as a person would have written it. */
function tidy(number: number): number {
  return Number(number.toPrecision(12));
}
