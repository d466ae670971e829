import { Bot, ChevronDown, ChevronRight, LoaderCircle, Minus } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { describeCheckRun, describePurpose } from "../../../src/views/check-outcome.js";
import { useAddress } from "../parts/address.js";
import { leadingTo } from "../parts/arrival.js";
import { Badge, CHECKS, type Look, VerdictBadge } from "../parts/badges.js";
import { useNow } from "../parts/time.js";
import { duration, passedOf, words } from "../text/format.js";
import { axisOf, countsAgainst, outcomeOf, type Span, type Track } from "./tracks.js";

interface TimelineProps {
  tracks: readonly Track[];
  shown: Track;
  /** When the present spell of work began, or null if the run is not at work. */
  workingSince: number | null;
}

const WORKING: Look = ["busy", LoaderCircle, "running"];

export function nameOfTrack({ attempt, lane }: Track, tracks: readonly Track[]): string {
  if (attempt === 0) return "Baseline";
  return tracks.some((other) => other.attempt === attempt && other.lane !== lane)
    ? `Attempt ${attempt}, candidate ${lane}`
    : `Attempt ${attempt}`;
}

export function Timeline({ tracks, shown, workingSince }: TimelineProps): ReactNode {
  const { changed } = useAddress();
  const now = useNow(workingSince === null ? null : 500);
  const isRunning = ({ start, end }: Span): boolean => end === null && workingSince !== null && start >= workingSince;
  const endOf = (span: Span): number => span.end ?? (isRunning(span) ? Math.max(now, span.start) : span.start);
  const place = axisOf(tracks.flatMap(({ spans }) => spans.map((span) => ({ start: span.start, end: endOf(span) }))));

  function lookOf(span: Span, track: Track): Look {
    if (span.outcome === null) return isRunning(span) ? WORKING : ["plain", Minus, "cut off"];
    if (span.outcome === "failed" && !countsAgainst(track, span)) return ["plain", Minus, outcomeOf(track, span)];
    if (span.kind === "check") return CHECKS[span.outcome as keyof typeof CHECKS];
    return [span.outcome === "finished" ? "busy" : "warn", Bot, words(span.outcome)];
  }

  const bars = (track: Track, spans = track.spans): ReactNode => (
    <span className="bars" aria-hidden>
      {spans.map((span) => (
        <i
          key={span.seq}
          className={lookOf(span, track)[0]}
          style={{ left: `${place(span.start) * 100}%`, right: `${(1 - place(endOf(span))) * 100}%` }}
        />
      ))}
    </span>
  );

  return (
    <ol className="timeline">
      {tracks.map((track) => (
        <li key={track.id}>
          <Link href={changed({ candidate: track.id, log: null })} aria-current={track === shown || undefined} replace>
            <strong>
              {track === shown ? <ChevronDown /> : <ChevronRight />}
              {nameOfTrack(track, tracks)}
              {track.selection && <small className="wide-only">selected</small>}
            </strong>
            <span>
              {track.verdict ? (
                <VerdictBadge verdict={track.verdict.verification.status} />
              ) : (
                track.spans.some(isRunning) && <Badge look={WORKING} quiet />
              )}
            </span>
            {bars(track)}
            <span className="number">{track.decision && words(track.decision.decision)}</span>
          </Link>
          {track === shown && (
            <ol>
              {track.spans.map((span) => (
                <li key={span.seq}>
                  <Link
                    href={changed({ candidate: track.id, tab: "logs", log: span.seq })}
                    title={describeCheckRun(span)}
                    state={leadingTo("log")}
                    replace
                  >
                    <span>
                      {span.name}{" "}
                      <span className="muted">
                        {describePurpose(span.purpose)}
                        {span.tests && ` · ${passedOf(span.tests)}`}
                      </span>
                    </span>
                    <Badge look={lookOf(span, track)} quiet />
                    {bars(track, [span])}
                    <span className="number">
                      {span.cached ? "cached" : duration((endOf(span) - span.start) / 1000)}
                    </span>
                  </Link>
                </li>
              ))}
            </ol>
          )}
        </li>
      ))}
    </ol>
  );
}
