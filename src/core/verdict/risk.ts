import { z } from "zod";
import { instructsAgent } from "../agent-files.js";
import { type FileChange, touchedPaths } from "../change.js";
import { groupBy, sum, unique } from "../collections.js";
import type { Contract, Intent } from "../contract.js";
import { declaresDependencies, runsAtInstall } from "../file-kind.js";
import { protectedBy } from "../map/protection.js";
import { listed } from "../text.js";
import { placeOf } from "./finding.js";
import type { Verification } from "./verdict.js";
import { type Rating, type Zone, zoneOf } from "./zone.js";

export const RiskLevel = z.enum(["low", "medium", "high"]);
export type RiskLevel = z.infer<typeof RiskLevel>;

export const Risk = z.strictObject({ level: RiskLevel, reasons: z.array(z.string()) });
export type Risk = z.infer<typeof Risk>;

interface Concern {
  level: RiskLevel;
  reason: string;
}

export function isAtMost(level: RiskLevel, limit: RiskLevel): boolean {
  return RiskLevel.options.indexOf(level) <= RiskLevel.options.indexOf(limit);
}

/** The highest risk that any part of the diff or any finding carries, with the gravest reasons first. */
export function riskOf(
  { intent, policy }: Pick<Contract, "intent" | "policy">,
  changes: readonly FileChange[],
  verification: Verification,
  ratings: readonly Rating[] = [],
): Risk {
  const concerns = [
    ...zoneConcerns(changes, intent, verification, ratings),
    ...diffConcerns(changes, policy),
    ...verification.findings.flatMap(({ rule, effect, ...place }): Concern[] => {
      const level = effect === "risk_high" ? "high" : effect === "risk_medium" ? "medium" : null;
      return level ? [{ level, reason: place.path ? `${rule} in ${placeOf(place)}` : rule }] : [];
    }),
  ].sort((a, b) => RiskLevel.options.indexOf(b.level) - RiskLevel.options.indexOf(a.level));
  return { level: concerns[0]?.level ?? "low", reasons: unique(concerns.map(({ reason }) => reason)) };
}

function zoneConcerns(
  changes: readonly FileChange[],
  intent: Intent,
  { status }: Verification,
  ratings: readonly Rating[],
): Concern[] {
  // A refactor cannot be VERIFIED unless its behaviour diff passed.
  const provenSame = intent === "refactor" && status === "VERIFIED";
  const levels: Record<Zone, RiskLevel> = {
    GREEN: "low",
    YELLOW: provenSame ? "low" : intent === "delete" ? "high" : "medium",
    RED: "high",
  };
  const byPath = new Map(ratings.map((rating) => [rating.path, rating]));
  const rated = changes.map((change) => ({ ...zoneOf(change, byPath), path: change.path }));
  return [...groupBy(rated, ({ zone, rule }) => `${zone} (${rule})`)].map(([rating, files]) => ({
    level: levels[files[0]?.zone ?? "YELLOW"],
    reason: `${rating}: ${listed(files.map(({ path }) => path))}`,
  }));
}

function diffConcerns(changes: readonly FileChange[], policy: Contract["policy"]): Concern[] {
  const paths = touchedPaths(changes);
  const touching = (level: RiskLevel, what: string, test: (path: string) => boolean): Concern[] => {
    const found = paths.filter(test);
    return found.length > 0 ? [{ level, reason: `${what}: ${listed(found)}` }] : [];
  };
  const lines = sum(changes.map((change) => change.lines));
  return [
    ...touching("high", "protected", protectedBy(policy)),
    ...touching("medium", "dependencies may change", declaresDependencies),
    ...touching("medium", "instructs an agent", instructsAgent),
    ...touching("medium", "runs at install time", runsAtInstall),
    ...(lines > policy.large_diff_lines ? [{ level: "medium" as const, reason: `a large diff: ${lines} lines` }] : []),
  ];
}
