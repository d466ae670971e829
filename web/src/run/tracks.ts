// A run's events, sorted into what the timeline draws.
import type { FactOf, LedgerEvent } from "../../../src/core/ledger/events.js";
import type { CheckSummary } from "../../../src/core/verdict/verdict.js";
import { expectsFailure } from "../../../src/views/check-outcome.js";
import { words } from "../text/format.js";

/** One call of an agent, or one run of a check. Times are in milliseconds. */
export interface Span {
  seq: number;
  kind: "agent" | "check";
  name: string;
  purpose: string;
  start: number;
  /** Null while it goes on, and where it was cut off. */
  end: number | null;
  /** A check's status, or how an agent ended. */
  outcome: string | null;
  tests?: CheckSummary["tests"];
  cached?: boolean;
  prompt?: string;
  log?: string;
}

/** The baseline, or one candidate of one attempt. */
export interface Track {
  /** As in "2.1". The baseline is attempt 0. */
  id: string;
  attempt: number;
  lane: number;
  spans: Span[];
  claim?: string;
  committed?: FactOf<"candidate_committed">;
  verdict?: FactOf<"verdict_reached"> & { seq: number };
  review?: FactOf<"review_finished">;
  challenge?: FactOf<"challenge_run">;
  decision?: FactOf<"decision_made"> & { seq: number };
  selection?: FactOf<"candidate_selected">;
}

export function tracksOf(events: readonly LedgerEvent[]): Track[] {
  const tracks: Track[] = [];
  for (const event of events) {
    // The challenger works on the base.
    const isChallenger = event.type === "challenge_started" || event.type === "challenge_written";
    if (!("attempt" in event) && !isChallenger) continue;
    const attempt = "attempt" in event ? event.attempt : 0;
    // What has no lane is about the attempt's selected candidate.
    const lane =
      ("lane" in event ? event.lane : undefined) ??
      tracks.find((own) => own.attempt === attempt && own.selection)?.lane ??
      1;
    const id = `${attempt}.${lane}`;
    const track = tracks.find((own) => own.id === id) ?? { id, attempt, lane, spans: [] };
    if (!tracks.includes(track)) tracks.push(track);
    note(track, event);
  }
  for (const track of tracks) {
    // Two candidates with the same tree are checked once.
    const twin = tracks.find(({ id }) => id === `${track.attempt}.${track.verdict?.same_as_lane}`);
    track.spans.push(...(twin?.spans.filter(({ kind }) => kind === "check") ?? []));
    track.spans.sort((a, b) => a.seq - b.seq);
  }
  return tracks.toSorted((a, b) => a.attempt - b.attempt || a.lane - b.lane);
}

function note(track: Track, event: LedgerEvent): void {
  const { seq } = event;
  const at = Date.parse(event.at);
  const begin = (kind: Span["kind"], name: string, purpose: string, prompt?: string): Span => {
    const span = { seq, kind, name, purpose, prompt, start: at, end: null, outcome: null };
    track.spans.push(span);
    return span;
  };
  const endCall = (outcome: string, log?: string): void => {
    Object.assign(track.spans.findLast(({ kind, end }) => kind === "agent" && end === null) ?? {}, {
      end: at,
      outcome,
      log,
    });
  };
  switch (event.type) {
    case "attempt_started":
      return void begin("agent", event.agent, "writes the change", event.prompt);
    case "review_started":
      return void begin("agent", event.reviewer, event.purpose, event.prompt);
    case "challenge_started":
      return void begin("agent", event.challenger, "writes tests from the goal", event.prompt);
    case "challenge_written":
      return endCall(event.report?.outcome ?? "failed", event.transcript);
    case "challenge_run":
      return void (track.challenge = event);
    case "agent_finished":
      track.claim = event.report.summary;
      return endCall(event.report.outcome, event.transcript);
    case "agent_stopped":
      return endCall("stopped", event.transcript);
    case "review_finished":
    case "diagnosis_finished":
      if (event.type === "review_finished") track.review = event;
      return endCall(event.report?.outcome ?? "not called", event.transcript);
    case "check_started":
      return void begin("check", event.name, event.purpose);
    case "check_finished": {
      const { name, purpose, status, tests, cached, log } = event;
      const open = track.spans.findLast((span) => span.end === null && span.name === name && span.purpose === purpose);
      return void Object.assign(open ?? begin("check", name, purpose), {
        end: at,
        outcome: status,
        tests,
        cached,
        log,
      });
    }
    case "candidate_committed":
      return void (track.committed = event);
    case "verdict_reached":
      return void (track.verdict = event);
    case "candidate_selected":
      return void (track.selection = event);
    case "decision_made":
      return void (track.decision = event);
    default:
      return;
  }
}

/** The track that the run's verdict is about, or else the one furthest on. */
export function finalTrack(tracks: readonly Track[]): Track | undefined {
  const last = tracks.filter(({ attempt }) => attempt === tracks.at(-1)?.attempt);
  // A run may go back to an earlier attempt, with a decision that comes after all that the last one did.
  const [decided] = tracks.toSorted((a, b) => (b.decision?.seq ?? 0) - (a.decision?.seq ?? 0));
  const isLatest = ({ seq }: { seq: number }): boolean =>
    last.every(({ spans }) => spans.every((span) => span.seq < seq));
  if (decided?.decision && isLatest(decided.decision)) return decided;
  return last.find(({ selection }) => selection) ?? last[0];
}

/** Not every failure does: the old code fails a new test, and a probe is meant to fail. */
export function countsAgainst({ verdict, challenge }: Track, { outcome, purpose }: Span): boolean {
  const isHeldAgainst = purpose.startsWith("the challenger's")
    ? Boolean(challenge?.findings.length)
    : verdict?.verification.status !== "VERIFIED";
  return outcome === "failed" && !expectsFailure(purpose) && isHeldAgainst;
}

/** How a span that is over ended. Only what counts against the change has failed. */
export function outcomeOf(track: Track, span: Span): string {
  const { kind, outcome, purpose } = span;
  if (kind === "check" && outcome === "failed" && !countsAgainst(track, span))
    return expectsFailure(purpose) ? "red, expected" : "red, not counted";
  return words(outcome ?? "cut off");
}

/** A longer time in which nothing ran is drawn as this long, so that a night's wait does not squeeze the work. */
const MAX_GAP_MS = 2000;

/** Maps a time to its place on the axis, from 0 to 1. */
export function axisOf(periods: readonly { start: number; end: number }[]): (time: number) => number {
  const origin = Math.min(...periods.map(({ start }) => start));
  const cuts: { until: number; length: number }[] = [];
  let reached = origin;
  for (const { start, end } of periods.toSorted((a, b) => a.start - b.start)) {
    if (start - reached > MAX_GAP_MS) cuts.push({ until: start, length: start - reached - MAX_GAP_MS });
    reached = Math.max(reached, end);
  }
  const busy = (time: number): number =>
    cuts.reduce((left, { until, length }) => (time >= until ? left - length : left), time - origin);
  return (time) => busy(time) / Math.max(1, busy(reached));
}
