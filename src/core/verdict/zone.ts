import { z } from "zod";
import type { FileChange } from "../change.js";
import { kindOf } from "../file-kind.js";
import { plural } from "../text.js";

export const Zone = z.enum(["GREEN", "YELLOW", "RED"]);
export type Zone = z.infer<typeof Zone>;

/** A file is GREEN within all three `green` limits, and RED beyond any two `red` ones, or beyond `max_complexity`. */
export const Thresholds = z.strictObject({
  green_complexity: z.number(),
  green_coverage: z.number(),
  green_commits: z.number(),
  red_complexity: z.number(),
  red_coverage: z.number(),
  red_commits: z.number(),
  max_complexity: z.number(),
  churn_days: z.number(),
});
export type Thresholds = z.infer<typeof Thresholds>;

export const DEFAULT_THRESHOLDS: Thresholds = {
  green_complexity: 10,
  green_coverage: 80,
  green_commits: 6,
  red_complexity: 20,
  red_coverage: 50,
  red_commits: 12,
  max_complexity: 50,
  churn_days: 180,
};

/** Null is missing data. */
const Measures = z.strictObject({
  /** The cyclomatic complexity of the worst function. */
  complexity: z.int().nullable(),
  /** The percentage of lines that the tests run. */
  coverage: z.number().nullable(),
  /** Within `churn_days` before the commit that is rated. */
  commits: z.int().nullable(),
});
export type Measures = z.infer<typeof Measures>;

/** A file as the base has it. `rule` is the one that fired, with its numbers. */
export const Rating = z.strictObject({ path: z.string(), zone: Zone, rule: z.string(), ...Measures.shape });
export type Rating = z.infer<typeof Rating>;

interface Limit {
  /** What the file has, against the limit. */
  violation: string;
  remedy: string;
}

function breaches({ complexity, coverage, commits }: Measures, limits: Thresholds, of: "green" | "red"): Limit[] {
  const [simple, covered, calm] = [limits[`${of}_complexity`], limits[`${of}_coverage`], limits[`${of}_commits`]];
  const found: Limit[] = [];
  if (complexity !== null && complexity > simple)
    found.push({ violation: `complexity ${complexity} > ${simple}`, remedy: `bring its complexity down to ${simple}` });
  if (coverage !== null && coverage < covered)
    found.push({ violation: `coverage ${coverage}% < ${covered}%`, remedy: `cover ${covered}% of its lines` });
  if (commits !== null && commits > calm) {
    const remedy = `let it settle to ${plural(calm, "commit")} in ${limits.churn_days} days`;
    found.push({ violation: `commits ${commits} > ${calm}`, remedy });
  }
  return found;
}

function gapsIn({ complexity, coverage, commits }: Measures): Limit[] {
  return [
    ...(complexity === null ? [{ violation: "complexity unknown", remedy: "" }] : []),
    ...(coverage === null ? [{ violation: "coverage unknown", remedy: "measure its coverage" }] : []),
    ...(commits === null ? [{ violation: "history unknown", remedy: "give it its whole git history" }] : []),
  ];
}

/** `to_improve` says what would move the file up a zone. It is null for a GREEN file, and one that cannot be parsed. */
export function rate(
  measures: Measures,
  limits: Thresholds,
): Pick<Rating, "zone" | "rule"> & { to_improve: string | null } {
  const { complexity, coverage, commits } = measures;
  const rule = (found: readonly Limit[]): string => found.map(({ violation }) => violation).join(", ");
  const dangers = breaches(measures, limits, "red");
  const remedies = dangers.map(({ remedy }) => remedy);
  if (complexity !== null && complexity > limits.max_complexity) {
    const others = breaches({ ...measures, complexity: null }, limits, "red").map(({ remedy }) => remedy);
    const target = others.length > 0 ? Math.min(limits.red_complexity, limits.max_complexity) : limits.max_complexity;
    const more = others.length > 1 ? `, and ${others.join(" or ")}` : "";
    return {
      zone: "RED",
      rule: `complexity ${complexity} > ${limits.max_complexity}`,
      to_improve: `bring its complexity down to ${target}${more}`,
    };
  }
  if (dangers.length > 1) {
    return {
      zone: "RED",
      rule: rule(dangers),
      to_improve: dangers.length > 2 ? `any two of: ${remedies.join("; ")}` : remedies.join(", or "),
    };
  }
  const doubts = [...breaches(measures, limits, "green"), ...gapsIn(measures)];
  if (doubts.length > 0) {
    return {
      zone: "YELLOW",
      rule: rule(doubts),
      to_improve: complexity === null ? null : doubts.map(({ remedy }) => remedy).join(", and "),
    };
  }
  const within = `complexity ${complexity} ≤ ${limits.green_complexity}, coverage ${coverage}% ≥ ${limits.green_coverage}%, commits ${commits} ≤ ${limits.green_commits}`;
  return { zone: "GREEN", rule: within, to_improve: null };
}

const VENDORED = /(^|\/)(vendor|_vendor|third[_-]party|node_modules)\/|\.min\.[cm]?js$/;

/** Whether a file has a place on the map. */
export function isMapped(path: string): boolean {
  return kindOf(path) === "shipped" && !VENDORED.test(path);
}

/** The rating of a test file that a change only adds tests to. */
export const ADDED_TESTS: Omit<Rating, "path"> = {
  zone: "GREEN",
  rule: "added tests",
  complexity: null,
  coverage: null,
  commits: null,
};

/** How freely a changed file may be edited, by the base's map. What is not on the map is YELLOW. */
export function zoneOf(
  { path, old_path }: FileChange,
  ratings: ReadonlyMap<string | null, Rating>,
): Pick<Rating, "zone" | "rule"> {
  const kind = kindOf(path);
  if (kind === "docs" && kindOf(old_path ?? path) === "docs") return { zone: "GREEN", rule: "documentation" };
  if (kind === "test" && old_path === null) return { zone: "GREEN", rule: "an added test" };
  const rating = ratings.get(old_path);
  // A file that becomes something else, such as part of the harness, is no longer the file that was rated.
  if (rating && (rating.zone !== "GREEN" || isMapped(path) || path === old_path))
    return { zone: rating.zone, rule: rating.rule };
  return { zone: "YELLOW", rule: old_path === null ? "a new file" : "not rated" };
}
