import { FileBadge } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import type { LedgerEvent } from "../../../src/core/ledger/events.js";
import type { RunResult } from "../../../src/views/result.js";
import { runPath, useIsAbandoned, useRun, useRunEvents } from "../api/queries.js";
import { ControlDialog, type OpenedControl } from "../controls/control-dialog.js";
import { SendComments, TaskControls } from "../controls/task-controls.js";
import { useAddress } from "../parts/address.js";
import { useArrival, useLinkTo } from "../parts/arrival.js";
import { StateBadge } from "../parts/badges.js";
import { Card } from "../parts/layout.js";
import { Loaded } from "../parts/states.js";
import { Ago } from "../parts/time.js";
import { lastName } from "../text/format.js";
import { Challenge } from "./challenge.js";
import { Decisions } from "./decisions.js";
import { Details } from "./details.js";
import { StateNotice } from "./state-notice.js";
import { Summary } from "./summary.js";
import { Tabs } from "./tabs.js";
import { nameOfTrack, Timeline } from "./timeline.js";
import { finalTrack, tracksOf } from "./tracks.js";

interface RunViewProps {
  id: string;
  /** It is part of another page. */
  isInset?: boolean;
  /** They stand above the run. */
  children?: ReactNode;
}

export function RunView({ id, isInset = false, children }: RunViewProps): ReactNode {
  const [run, events] = [useRun(id), useRunEvents(id)];
  const link = useLinkTo("run");
  const element = useArrival<HTMLElement>(isInset && link, run.isSuccess && events.isSuccess);
  return (
    <article className="stack run" aria-label="The run" ref={element} tabIndex={-1}>
      {children}
      <Loaded query={run}>
        {(result) => (
          <Loaded query={events}>{(own) => <Run run={result} events={own.events} isInset={isInset} />}</Loaded>
        )}
      </Loaded>
    </article>
  );
}

function Run({ run, events, isInset }: { run: RunResult; events: LedgerEvent[]; isInset: boolean }): ReactNode {
  const { param } = useAddress();
  const [asked, ask] = useState<OpenedControl | null>(null);
  const tracks = tracksOf(events);
  const final = finalTrack(tracks);
  const track = tracks.find(({ id }) => id === param("candidate")) ?? final;
  const isResult = track === final && (track?.committed?.candidate.tree ?? null) === run.tree;
  const shown = { run, track, isResult };
  const takenUp = events.findLast(({ type }) => ["run_started", "run_resumed", "approval_granted"].includes(type));
  const isAtWork = !useIsAbandoned(run) && run.state === "running" && run.next_run_id === null;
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
            <output>{run.next_run_id === null && <StateBadge run={run} reason={run.state_reason} />}</output>
            <code>{run.run_id}</code>
            <span title={run.repository}>{lastName(run.repository)}</span>
            {events[0] && <Ago at={events[0].at} />}
            <Link href={`${runPath(run.run_id)}/certificate`}>
              <FileBadge /> Certificate
            </Link>
          </p>
        </div>
        <TaskControls {...{ run, isResult, ask }} />
      </header>
      <StateNotice run={run} isExplained={isResult && track?.verdict !== undefined} />
      <div className="with-aside">
        <div className="stack">
          <Summary {...shown} name={track ? nameOfTrack(track, tracks) : ""} />
          <Decisions run={run} />
          {run.challenge && track === final && <Challenge challenge={run.challenge} />}
          <Tabs {...shown} events={events} />
          {track && (
            <Card title="Timeline">
              <Timeline
                tracks={tracks}
                shown={track}
                workingSince={isAtWork && takenUp ? Date.parse(takenUp.at) : null}
              />
            </Card>
          )}
        </div>
        <Details {...shown} />
      </div>
      <SendComments {...{ run, ask }} />
      {asked && <ControlDialog {...asked} followsTask={!isInset} onClose={() => ask(null)} />}
    </>
  );
}
