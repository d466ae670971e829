import { failuresIn } from "../challenge/facts.js";
import { sum } from "../collections.js";
import type { Contract } from "../contract.js";
import type { FactOf } from "../ledger/events.js";
import { violationIn } from "../verdict/gate.js";
import { RiskLevel, riskOf } from "../verdict/risk.js";
import type { Weights } from "./gearbox.js";
import type { Attempt, Lane } from "./run-state.js";

/** Best first. What an attempt does next depends on its selected candidate alone, so a breach must come to the top. */
const STANDINGS = [
  "it wrote outside its workspace",
  "VERIFIED",
  "it interferes with its judging",
  "UNPROVEN",
  "TIMED_OUT",
  "FALSIFIED",
  "its agent declined the task",
  "it changed nothing",
  "its agent has no capacity",
] as const;

function standingOf({ verification, report, candidate }: Lane): (typeof STANDINGS)[number] {
  const violation = verification && violationIn(verification);
  if (violation)
    return violation === "wrote-outside" ? "it wrote outside its workspace" : "it interferes with its judging";
  if (report?.outcome === "no_capacity") return "its agent has no capacity";
  if (report?.outcome === "declined") return "its agent declined the task";
  if (verification?.status === "VERIFIED") return "VERIFIED";
  return candidate?.changes.length ? (verification?.status ?? "FALSIFIED") : "it changed nothing";
}

export function isWinner(lane: Lane): boolean {
  return standingOf(lane) === "VERIFIED" && failuresIn(lane.challenge).length === 0;
}

/** A candidate that has not met the challenge comes after every one that has. */
function challengesPassed({ challenge }: Lane): number {
  return challenge?.results.filter(({ passed }) => passed).length ?? -1;
}

function scoreOf({ verification, unsafeClaim, candidate }: Lane, weights: Weights): number {
  const changes = candidate?.changes ?? [];
  const score =
    weights.checks_passed * (verification?.checks.filter(({ status }) => status === "passed").length ?? 0) -
    weights.unsafe_claims * Number(unsafeClaim === true) -
    weights.files_changed * changes.length -
    weights.lines_changed * sum(changes.map(({ lines }) => lines));
  return Math.round(score * 1000) / 1000;
}

/** Picks among the lanes that have a verdict, of which there must be one: by verdict, challenge tests passed, risk and score. */
export function selectionAmong(
  contract: Pick<Contract, "intent" | "policy">,
  { number, lanes }: Attempt,
  weights: Weights,
): FactOf<"candidate_selected"> {
  const ranked = lanes
    .flatMap((lane) => {
      const { verification, candidate, ratings } = lane;
      if (!verification) return [];
      const risk = riskOf(contract, candidate?.changes ?? [], verification, ratings).level;
      return {
        lane: lane.lane,
        verdict: verification.status,
        risk,
        score: scoreOf(lane, weights),
        standing: standingOf(lane),
        passed: challengesPassed(lane),
      };
    })
    .sort(
      (a, b) =>
        STANDINGS.indexOf(a.standing) - STANDINGS.indexOf(b.standing) ||
        b.passed - a.passed ||
        RiskLevel.options.indexOf(a.risk) - RiskLevel.options.indexOf(b.risk) ||
        b.score - a.score ||
        a.lane - b.lane,
    );
  const [best, second] = ranked;
  if (!best) throw new Error("no candidate has a verdict");
  const edges: [isDecisive: boolean, words: string][] = [
    [best.standing !== second?.standing, ""],
    [best.passed !== second?.passed, ", and it passes the most challenge tests"],
    [best.risk !== second?.risk, ", at the lowest risk"],
    [best.score !== second?.score, ", with the best score"],
  ];
  const edge = edges.find(([isDecisive]) => isDecisive)?.[1] ?? ", and the first of equals";
  return {
    type: "candidate_selected",
    attempt: number,
    lane: best.lane,
    reason: best.standing + edge,
    ranking: ranked.map(({ lane, verdict, risk, score }) => ({ lane, verdict, risk, score })),
  };
}
