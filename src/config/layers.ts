// Adds one operator's config to another. What the later one leaves out is kept, and it cannot loosen what the earlier one sets.
import { isDeepStrictEqual } from "node:util";
import { isListed, placeOfAddress } from "../core/address.js";
import { DELIVERY_LEVELS } from "../core/forge/destination.js";
import { STRICTER_THRESHOLD } from "./zones-config.js";

/** A config with its defaults filled in, and the same as its file has it, which shows what was really set. */
export interface Layer<T = unknown> {
  value: T;
  written: unknown;
}

type Choose = (earlier: never, later: never) => unknown;

const firstIn =
  (order: readonly unknown[]) =>
  (earlier: unknown, later: unknown): unknown =>
    order.find((value) => value === earlier || value === later);
const staysOn = (earlier: unknown, later: unknown): unknown => (later === false ? earlier : later);
const common = (earlier: unknown[], later: unknown[]): unknown[] => later.filter((item) => earlier.includes(item));

/** The stricter of two values, for each key that is a limit. */
const LIMITS: readonly (readonly [keys: RegExp, stricter: Choose])[] = [
  [/^delivery$/, firstIn(DELIVERY_LEVELS)],
  [/^untested_change$/, firstIn(["refuse", "review"])],
  [/^isolation$/, firstIn(["required", "auto", "off"])],
  [/^(network|remediate|forge\.merge_without_isolation)$/, firstIn([false, true])],
  [/^(lint|typecheck|coverage|mutation|behaviour|crosshair)$/, staysOn],
  // With no reviewer, a change of medium risk goes to a person.
  [/^reviewer$/, (earlier: string, later: string) => (earlier === "none" ? earlier : later)],
  [/^challenger$/, (earlier: string, later: string) => (later.toLowerCase() === "none" ? earlier : later)],
  [/^(budget\.\w+|agents\..+\.limits\.\w+|timeout_seconds|policy\.(large_diff_lines|max_suppressions))$/, Math.min],
  [/^policy\.min_(changed_coverage|mutation_score)$/, Math.max],
  [/^agents\..+\.(roles|tools)$/, common],
  [
    /^repositories$/,
    (earlier: string[], later: string[]) => later.filter((one) => isListed(placeOfAddress(one) ?? one, earlier)),
  ],
  ...Object.entries(STRICTER_THRESHOLD).map(([key, pick]) => [new RegExp(`^policy\\.zones\\.${key}$`), pick] as const),
];

/** `onKept` hears of each key whose later value was not taken as it is. */
export function addLayer<T>(earlier: Layer<T>, later: Layer<T>, onKept: (key: string) => void): Layer<T> {
  function add(old: Layer, now: Layer, path: readonly string[]): Layer {
    if (now.written === undefined && old.value !== undefined) return old;
    if (old.written === undefined) return now;
    if (isRecord(old.value) && isRecord(now.value)) {
      const keys = Object.keys({ ...old.value, ...now.value });
      const parts = keys.map((key) => [key, add(below(old, key), below(now, key), [...path, key])] as const);
      const gather = (side: keyof Layer): object => Object.fromEntries(parts.map(([key, part]) => [key, part[side]]));
      return { value: gather("value"), written: gather("written") };
    }
    const [, stricter] = LIMITS.find(([keys]) => keys.test(path.join("."))) ?? [];
    const value = stricter ? stricter(old.value as never, now.value as never) : joined(old.value, now.value);
    if (stricter && !isDeepStrictEqual(value, now.value)) onKept(path.join("."));
    return { value, written: value };
  }
  return add(earlier, later, []) as Layer<T>;
}

function joined(earlier: unknown, later: unknown): unknown {
  if (!Array.isArray(earlier) || !Array.isArray(later)) return later;
  const known = new Set(earlier.map((item) => JSON.stringify(item)));
  return [...earlier, ...later.filter((item) => !known.has(JSON.stringify(item)))];
}

function below({ value, written }: Layer, key: string): Layer {
  const at = (holder: unknown): unknown => (isRecord(holder) && Object.hasOwn(holder, key) ? holder[key] : undefined);
  return { value: at(value), written: at(written) };
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
