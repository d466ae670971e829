import { FileDiff, ScrollText } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import type { LedgerEvent } from "../../../src/core/ledger/events.js";
import { textPath, useText } from "../api/queries.js";
import { useAddress } from "../parts/address.js";
import { EventList } from "../parts/event-list.js";
import { Code, Prose } from "../parts/layout.js";
import { Empty, Loaded } from "../parts/states.js";
import { sentence, words } from "../text/format.js";
import { legible, revealed } from "../text/legible.js";
import { Patch } from "./patch.js";
import { Remarks, remarksOn } from "./remarks.js";
import { countsAgainst, type Span, type Track } from "./tracks.js";

interface Shown {
  runId: string;
  track: Track | undefined;
}

const TABS = ["change", "prompt", "logs", "events"] as const;

export function Tabs({ runId, track, events }: Shown & { events: readonly LedgerEvent[] }): ReactNode {
  const { param, changed } = useAddress();
  const tab = TABS.find((name) => name === param("tab")) ?? "change";
  return (
    <div className="card">
      <nav className="tabs" aria-label="Evidence">
        {TABS.map((name) => (
          <Link key={name} href={changed({ tab: name })} aria-current={name === tab || undefined} replace>
            {sentence(name)}
          </Link>
        ))}
      </nav>
      {tab === "events" ? (
        <EventList events={events} />
      ) : (
        <div className="stack padded" key={track?.id}>
          {tab === "change" ? (
            <Change runId={runId} track={track} />
          ) : (
            <Texts runId={runId} track={track} kind={tab === "logs" ? "log" : "prompt"} />
          )}
        </div>
      )}
    </div>
  );
}

function Change({ runId, track }: Shown): ReactNode {
  const remarks = track ? remarksOn(track) : [];
  const counterexample = track?.verdict?.verification.counterexample;
  return (
    <>
      {counterexample && (
        <div className="counterexample">
          <h3>Counterexample</h3>
          <Code label="Counterexample">
            <Prose>{counterexample}</Prose>
          </Code>
        </div>
      )}
      {track?.committed?.candidate.changes.length ? (
        <Fetched path={textPath(runId, track.committed.patch)}>
          {(patch) => <Patch patch={patch} remarks={remarks} />}
        </Fetched>
      ) : (
        <>
          <Remarks remarks={remarks} />
          <Empty icon={FileDiff} title="There is no change to show" />
        </>
      )}
    </>
  );
}

function Texts({ runId, track, kind }: Shown & { kind: "log" | "prompt" }): ReactNode {
  const linked = Number(useAddress().param("log"));
  const spans = track?.spans.filter((span) => span[kind]) ?? [];
  if (!track || spans.length === 0) return <Empty icon={ScrollText} title={`There is no ${kind} to show`} />;
  const opened =
    spans.find(({ seq }) => seq === linked) ?? spans.find((span) => countsAgainst(track, span)) ?? spans[0];
  return spans.map((span) => (
    <Text
      key={`${kind} ${span.seq} ${linked}`}
      span={span}
      path={textPath(runId, span[kind] ?? "")}
      show={kind === "log" ? legible : revealed}
      startsOpen={span === opened}
    />
  ));
}

function Text({
  span,
  path,
  show,
  startsOpen,
}: {
  span: Span;
  path: string;
  show: (text: string) => string;
  startsOpen: boolean;
}): ReactNode {
  const [isOpen, setOpen] = useState(startsOpen);
  const { name, purpose, outcome } = span;
  return (
    <details open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <strong>{name}</strong>{" "}
        <span className="muted">{[purpose, outcome && words(outcome)].filter(Boolean).join(" · ")}</span>
      </summary>
      {isOpen && (
        <Fetched path={path}>{(text) => <Code label={`${name}, ${purpose}`}>{show(text) || "(empty)"}</Code>}</Fetched>
      )}
    </details>
  );
}

function Fetched({ path, children }: { path: string; children: (text: string) => ReactNode }): ReactNode {
  return <Loaded query={useText(path)}>{children}</Loaded>;
}
