import { FileBadge, ShieldAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { LedgerEvent } from "../../../src/core/ledger/events.js";
import type { RunResult } from "../../../src/views/result.js";
import { runPath, useRun, useRunEvents } from "../api/queries.js";
import { TaskControls } from "../controls/task-controls.js";
import { useAddress } from "../parts/address.js";
import { Badge, StateBadge, VERDICTS } from "../parts/badges.js";
import { entryPath } from "../parts/event-list.js";
import { Card, Prose } from "../parts/layout.js";
import { Loaded } from "../parts/states.js";
import { Ago } from "../parts/time.js";
import { lastName } from "../text/format.js";
import { Challenge } from "./challenge.js";
import { Particulars } from "./particulars.js";
import { Standing } from "./standing.js";
import { Tabs } from "./tabs.js";
import { nameOfTrack, Timeline } from "./timeline.js";
import { finalTrack, type Track, tracksOf } from "./tracks.js";

/** `isInset` where it is part of another page. */
export function RunView({ id, isInset = false }: { id: string; isInset?: boolean }): ReactNode {
  const events = useRunEvents(id);
  return (
    <div className="stack run">
      <Loaded query={useRun(id)}>
        {(run) => <Loaded query={events}>{(own) => <Run run={run} events={own.events} isInset={isInset} />}</Loaded>}
      </Loaded>
    </div>
  );
}

function Run({ run, events, isInset }: { run: RunResult; events: LedgerEvent[]; isInset: boolean }): ReactNode {
  const { param } = useAddress();
  const tracks = tracksOf(events);
  const final = finalTrack(tracks);
  const shown = tracks.find(({ id }) => id === param("candidate")) ?? final;
  const takenUp = events.findLast(({ type }) => ["run_started", "run_resumed", "approval_granted"].includes(type));
  const isAtWork = run.state === "running" && run.next_run_id === null;
  const timeline = shown && (
    <Card title="Timeline">
      <Timeline tracks={tracks} shown={shown} workingSince={isAtWork && takenUp ? Date.parse(takenUp.at) : null} />
    </Card>
  );
  return (
    <>
      {!isInset && <title>{`${run.title} · cbc`}</title>}
      <header className="page-head">
        <div>
          {isInset ? (
            <h2>
              <Link href={runPath(run.run_id)}>{run.title}</Link>
            </h2>
          ) : (
            <h1>{run.title}</h1>
          )}
          <p className="byline">
            <output>{run.next_run_id === null && <StateBadge state={run.state} />}</output>
            <code>{run.run_id}</code>
            <span title={run.repository}>{lastName(run.repository)}</span>
            {events[0] && <Ago at={events[0].at} />}
            <Link href={`${runPath(run.run_id)}/certificate`}>
              <FileBadge /> Certificate
            </Link>
          </p>
        </div>
        <div className="cluster">
          <TaskControls run={run} shownTree={shown?.committed?.candidate.tree} />
        </div>
      </header>
      <Standing run={run} gateReason={final?.decision?.reason} />
      <div className="with-aside">
        <div className="stack">
          {shown && <Verdict track={shown} name={nameOfTrack(shown, tracks)} isFinal={shown === final} />}
          {run.challenge && shown === final && <Challenge challenge={run.challenge} />}
          {!isInset && timeline}
          <Tabs runId={run.run_id} track={shown} events={events} />
          {isInset && timeline}
        </div>
        <Particulars run={run} track={shown} />
      </div>
    </>
  );
}

function Verdict({
  track: { verdict, claim },
  name,
  isFinal,
}: {
  track: Track;
  name: string;
  isFinal: boolean;
}): ReactNode {
  if (!verdict) return null;
  const { status, summary } = verdict.verification;
  return (
    <section className={`card verdict ${VERDICTS[status][0]}`} aria-label="Verdict">
      <div className="cluster">
        <Badge look={VERDICTS[status]} quiet />
        <span className="muted">{isFinal ? name : `${name}, which is not the run's result`}</span>
        <Link href={entryPath(verdict.seq)}>Ledger entry {verdict.seq}</Link>
      </div>
      <p>
        <Prose>{summary}</Prose>
      </p>
      {claim && (
        <p className="claim">
          {verdict.unsafe_claim && <Badge look={["bad", ShieldAlert, "UNSAFE CLAIM"]} />} The agent said: <q>{claim}</q>
        </p>
      )}
    </section>
  );
}
