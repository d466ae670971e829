import type { Challenger } from "../challenge/facts.js";
import type { ForgeAction } from "../forge/facts.js";
import type { Candidate, Entry } from "../ledger/events.js";
import type { Lane } from "./run-state.js";

interface Call {
  attempt: number;
  /** What the call may cost, in dollars. Null where there is no limit. */
  allowanceUsd: number | null;
}

export type Step =
  | { kind: "baseline" }
  | { kind: "plan" }
  | ({ kind: "author"; lane: number; agent: string; parent: string } & Call)
  | { kind: "commit"; attempt: number; lane: number; tree: string; parent: string }
  | { kind: "judge"; attempt: number; lane: Lane; candidate: Candidate }
  | { kind: "write_challenge"; challenger: Challenger; allowanceUsd: number }
  | { kind: "sort_challenge" }
  | { kind: "run_challenge"; attempt: number; lane: number; candidate: Candidate }
  | { kind: "keep_challenge"; attempt: number; lane: Lane; candidate: Candidate }
  | ({ kind: "review" | "diagnose"; reviewer: string; candidate: Candidate } & Call)
  | { kind: "separate" | "deliver"; candidate: Candidate }
  | { kind: "forge"; action: "observe" | "rebase" | ForgeAction; candidate: Candidate }

  /** What follows from the events so far, and needs no effect. */
  | { kind: "record"; facts: readonly Entry[] };

export type StepOf<K extends Step["kind"]> = Step & { kind: K };

export function record(...facts: Entry[]): Step {
  return { kind: "record", facts };
}

/** Equal for a step that is under way and the same step chosen again. */
export function keyOf(step: Step): string {
  if (step.kind === "record") return step.facts.map((fact) => `${fact.type} ${"lane" in fact ? fact.lane : ""}`).join();
  if (step.kind === "forge") return `forge ${step.action}`;
  const lane = "lane" in step ? (typeof step.lane === "number" ? step.lane : step.lane.lane) : "";
  return `${step.kind} ${"attempt" in step ? step.attempt : ""} ${lane}`;
}
