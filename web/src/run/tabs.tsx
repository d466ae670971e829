import { ScrollText } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import type { LedgerEvent } from "../../../src/core/ledger/events.js";
import { describePurpose } from "../../../src/views/check-outcome.js";
import { legible, revealed } from "../../../src/views/legible.js";
import { capitalised } from "../../../src/views/style.js";
import { textPath, useText } from "../api/queries.js";
import { useAddress } from "../parts/address.js";
import { useArrival, useLinkTo } from "../parts/arrival.js";
import { EventList } from "../parts/event-list.js";
import { Code } from "../parts/layout.js";
import { Empty, Loaded } from "../parts/states.js";
import { Change, type Shown } from "./change.js";
import { countsAgainst, outcomeOf, type Span } from "./tracks.js";

const TABS = ["change", "prompt", "logs", "events"] as const;
type Kind = "log" | "prompt";

export function Tabs({ events, ...shown }: Shown & { events: readonly LedgerEvent[] }): ReactNode {
  const { oneOf, changed } = useAddress();
  const tab = oneOf("tab", TABS) ?? "change";
  return (
    <div className="card">
      <nav className="tabs" aria-label="Evidence">
        {TABS.map((name) => (
          <Link key={name} href={changed({ tab: name, log: null })} aria-current={name === tab || undefined} replace>
            {capitalised(name)}
          </Link>
        ))}
      </nav>
      {tab === "events" ? (
        <EventList events={events} />
      ) : (
        <div className="stack padded" key={shown.track?.id}>
          {tab === "change" ? <Change {...shown} /> : <Texts {...shown} kind={tab === "logs" ? "log" : "prompt"} />}
        </div>
      )}
    </div>
  );
}

function Texts({ run, track, kind }: Shown & { kind: Kind }): ReactNode {
  const linked = Number(useAddress().param("log"));
  const spans = track?.spans.filter((span) => span[kind]) ?? [];
  if (!track || spans.length === 0) return <Empty icon={ScrollText} title={`There is no ${kind} to show`} />;
  const opened =
    spans.find(({ seq }) => seq === linked) ?? spans.find((span) => countsAgainst(track, span)) ?? spans[0];
  return spans.map((span) => (
    <Text
      key={`${kind} ${span.seq} ${linked}`}
      path={textPath(run.run_id, span[kind] ?? "")}
      outcome={span.outcome && outcomeOf(track, span)}
      startsOpen={span === opened}
      isLinked={span.seq === linked}
      {...{ span, kind }}
    />
  ));
}

interface TextProps {
  span: Span;
  kind: Kind;
  path: string;
  outcome: string | null;
  startsOpen: boolean;
  isLinked: boolean;
}

function Text({ span, kind, path, outcome, startsOpen, isLinked }: TextProps): ReactNode {
  const [name, purpose] = [span.name, describePurpose(span.purpose)];
  const [isOpen, setOpen] = useState(startsOpen);
  const query = useText(path, isOpen);
  const link = useLinkTo("log");
  const summary = useArrival<HTMLElement>(isLinked && (link ?? true), query.isSuccess);
  const show = kind === "log" ? legible : revealed;
  return (
    <details open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary ref={summary}>
        <strong>{name}</strong> <span className="muted">{[purpose, outcome].filter(Boolean).join(" · ")}</span>
      </summary>
      {isOpen && (
        <Loaded query={query}>{(text) => <Code label={`${name}, ${purpose}`}>{show(text) || "(empty)"}</Code>}</Loaded>
      )}
    </details>
  );
}
