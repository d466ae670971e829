import type { InputPool } from "./input-pool.js";

const EDGES = [2n ** 31n, 2n ** 32n, 2n ** 53n - 2n, 2n ** 53n + 1n, 10n ** 18n, 2n ** 64n];
const FRACTIONS = [0.5, 0.25, 0.1, 0.01, 0.001, 0.005, 0.05, 0.99, 0.999];
const NOT_FINITE = [Number.NaN, Number.NaN, Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];

/** A constant of the code, or what two of them make: `total - 500 > 2000` turns at 2500. */
function constant({ dice, numbers, changedNumbers }: InputPool): number {
  const one = (): number => dice.pick(changedNumbers.length > 0 && dice.chance(0.5) ? changedNumbers : numbers);
  const made = dice.weighted(
    [12, one],
    [1, () => -one()],
    [1, () => one() + one()],
    [1, () => one() - one()],
    [1, () => one() * one()],
    [1, () => one() / one()],
    [2, () => one() * dice.between(2, 12)],
    [1, () => one() + dice.between(0, 200)],
  );
  return Number.isFinite(made) ? made : 0;
}

export function someInteger(pool: InputPool): bigint {
  const { dice, largeInputRate, hasLongIntegers } = pool;
  const near = (number: number): bigint => BigInt(Math.round(number)) + BigInt(dice.pick([0, 0, 0, 1, -1]));
  const made = dice.weighted(
    [4, () => BigInt(dice.between(0, 4))],
    [4, () => BigInt(dice.between(0, 20))],
    [2, () => BigInt(dice.between(-12, -1))],
    [6, () => near(constant(pool))],
    [2 * largeInputRate, () => BigInt(dice.between(-30, 130))],
    [2 * largeInputRate, () => BigInt(Math.round(10 ** (dice.fraction() * 6)) * dice.pick([1, 1, 1, -1]))],
    [0.5 * largeInputRate, () => near(dice.pick([2, 10]) ** dice.between(2, 12))],
    [
      0.3 * largeInputRate,
      () =>
        (dice.pick(hasLongIntegers ? EDGES : EDGES.slice(0, 3)) + BigInt(dice.between(-1, 1))) *
        dice.pick([1n, 1n, -1n]),
    ],
  );
  return (made > 1000n || made < -1000n) && !dice.chance(largeInputRate) ? made % 20n : made;
}

export function someFloat(pool: InputPool, finite: boolean): number {
  const { dice, largeInputRate, mindsNegativeZero } = pool;
  const whole = (): number => Number(someInteger(pool));
  const made = dice.weighted(
    [5, whole],
    [2, () => constant(pool)],
    [3, () => tidy((dice.chance(0.5) ? whole() : constant(pool)) + dice.pick(FRACTIONS) * dice.pick([1, -1]))],
    [3, () => dice.between(-500, 2000) / dice.pick([10, 100, 1000])],
    [0.3 * largeInputRate, () => tidy(dice.between(1, 99) * 10 ** dice.between(-12, 30))],
    [finite ? 0 : 0.3 + 0.7 * largeInputRate, () => dice.pick(NOT_FINITE)],
  );
  // As an input, -0 tells `x < 0 ? 0 : x` from `max(0, x)`, which only code that looks at the sign of zero cares about.
  return made === 0 ? (mindsNegativeZero && dice.chance(0.5) ? -0 : 0) : made;
}

export function nearbyInteger(number: bigint, pool: InputPool): bigint {
  const { dice, largeInputRate } = pool;
  const isRoomy = number < 10n ** 12n && number > -(10n ** 12n);
  return dice.weighted(
    [5, () => number + BigInt(dice.pick([1, -1, 1, -1, 2, -2]))],
    [2, () => number + BigInt(dice.between(-10, 10))],
    [1, () => -number],
    [1, () => number / dice.pick([2n, 10n])],
    [isRoomy ? largeInputRate : 0, () => number * dice.pick([2n, 3n, 10n, 100n])],
    [5, () => someInteger(pool)],
  );
}

export function nearbyFloat(number: number, pool: InputPool, finite: boolean): number {
  const { dice } = pool;
  if (!Number.isFinite(number) || dice.chance(0.5)) return someFloat(pool, finite);
  const moved = dice.pick([
    number + 1,
    number - 1,
    -number,
    number / 2,
    Math.round(number),
    number + dice.pick(FRACTIONS),
  ]);
  return tidy(moved) || 0;
}

/** Drops the noise of binary arithmetic, so that an input reads as a person would have written it. */
function tidy(number: number): number {
  return Number(number.toPrecision(12));
}
