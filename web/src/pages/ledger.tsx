import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { FileBadge, Link2, Link2Off, LoaderCircle, RotateCw, ShieldCheck } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { Link } from "wouter";
import type { LedgerEvent } from "../../../src/core/ledger/events.js";
import type { LedgerReport } from "../../../src/server/shapes.js";
import { revealed } from "../../../src/views/legible.js";
import { capitalised } from "../../../src/views/style.js";
import { useCell } from "../api/cell.js";
import { get, getExact } from "../api/client.js";
import { connection } from "../api/live.js";
import { runPath, useStatus } from "../api/queries.js";
import { NewTaskButton } from "../controls/new-task-button.js";
import { useAddress } from "../parts/address.js";
import { Badge } from "../parts/badges.js";
import { entryPath } from "../parts/event-list.js";
import { Card, Code, Page, Prose } from "../parts/layout.js";
import { Empty, Failure, Loaded, Notice } from "../parts/states.js";
import { Ago, Clock } from "../parts/time.js";
import { advice } from "../text/advice.js";
import { wordsFor } from "../text/event-words.js";
import { count } from "../text/format.js";

const PAGE = 30;
/** How many later entries stand above one that was linked to. */
const CONTEXT = 4;

export function Ledger(): ReactNode {
  const verification = useQuery({
    queryKey: ["verification"],
    queryFn: () => get<LedgerReport>("/ledger/verification"),
    // An edit of the store leaves no event, so an answer from an earlier visit is worth nothing.
    gcTime: 0,
  });
  const actions = (
    <>
      <button type="button" aria-disabled={verification.isFetching} onClick={() => void verification.refetch()}>
        <RotateCw />
        Verify again
      </button>
      <Link href="/ledger/certificate" className="button">
        <FileBadge />
        Certificate
      </Link>
    </>
  );
  return (
    <Page
      title="Ledger"
      about="Every step of every run. Each entry holds the hash of the one before it."
      aside={actions}
    >
      <Verification query={verification} />
      <Loaded query={useStatus()}>
        {({ head }) => <Chain head={head} broken={verification.data?.first_break?.seq} />}
      </Loaded>
    </Page>
  );
}

function Verification({
  query: { data, error, isFetching, dataUpdatedAt },
}: {
  query: UseQueryResult<LedgerReport>;
}): ReactNode {
  const isAway = useCell(connection) === "reconnecting";
  if (error && !isFetching) return <Failure error={error} />;
  if (isFetching || !data) return <Notice tone="busy" icon={LoaderCircle} title="Checking every entry…" />;
  const { intact, events, first_break, signed } = data;
  const notShown = advice(data.not_shown.join(" "));
  if (intact && isAway) return <Notice tone="plain" title="The chain is checked again when the server is back." />;
  if (intact && events === 0) return null;
  return intact ? (
    <Notice tone="good" icon={ShieldCheck} title="The chain is intact.">
      {count(events)} entries were checked, <Ago at={new Date(dataUpdatedAt).toISOString()} />.{" "}
      {signed && <Prose>{`They are signed by the key \`${signed.key_id.slice(0, 16)}\`. `}</Prose>}
      {notShown && (
        <span className="muted">
          <Prose>{`Not shown: ${notShown}`}</Prose>
        </span>
      )}
    </Notice>
  ) : (
    <Notice
      tone="bad"
      icon={Link2Off}
      title={`The chain is broken${first_break ? ` at entry ${first_break.seq}` : ""}.`}
      action={
        first_break && (
          <Link href={entryPath(first_break.seq)} className="button">
            Show the entry
          </Link>
        )
      }
    >
      {first_break && `${capitalised(first_break.problem)}. `}
      Do not rely on what follows it. Restore the store from a backup.
    </Notice>
  );
}

function Chain({ head, broken }: { head: number; broken?: number }): ReactNode {
  const { param } = useAddress();
  const seqIn = (name: string): number => (/^\d+$/.test(param(name)) ? Number(param(name)) : 0);
  const linked = seqIn("seq");
  const top = Math.min(head, seqIn("to") || (linked ? linked + CONTEXT : head));
  const after = Math.max(0, top - PAGE);
  const query = useQuery({
    queryKey: ["ledger", top, broken],
    queryFn: () => getExact<{ events: LedgerEvent[] }>(`/ledger?after=${after}&limit=${Math.max(1, top - after)}`),
    // Other repositories' entries are left out, so the answer can reach past this page.
    select: ({ events }) => ({ events: events.filter(({ seq }) => seq <= top) }),
    placeholderData: (previous) => previous,
    staleTime: 0,
  });
  const paging = (
    <div className="cluster">
      {top < head && <Link href={top + PAGE < head ? `/ledger?to=${top + PAGE}` : "/ledger"}>Newer</Link>}
      {after > 0 && <Link href={`/ledger?to=${after}`}>Older</Link>}
    </div>
  );
  return (
    <Card
      title={head > 0 ? `Entries ${count(after + 1)} to ${count(top)}, of ${count(head)}` : "Entries"}
      aside={paging}
    >
      <Loaded query={query}>
        {({ events }) =>
          events.length > 0 ? (
            <ol className="chain">
              {events.toReversed().map((event) => (
                <Entry key={event.seq} event={event} isLinked={event.seq === linked} isBroken={event.seq === broken} />
              ))}
            </ol>
          ) : head > 0 ? (
            <Empty icon={Link2} title="These entries belong to other repositories" />
          ) : (
            <Empty icon={Link2} title="The ledger is empty" action={<NewTaskButton />}>
              The first task starts it, as does <code>cbc verify</code> in a repository.
            </Empty>
          )
        }
      </Loaded>
    </Card>
  );
}

function Entry({ event, isLinked, isBroken }: { event: LedgerEvent; isLinked: boolean; isBroken: boolean }): ReactNode {
  const { name, detail } = wordsFor(event);
  const element = useRef<HTMLLIElement>(null);
  useEffect(() => {
    if (isLinked) element.current?.scrollIntoView({ block: "nearest" });
  }, [isLinked]);
  return (
    <li ref={element} className={isBroken ? "bad" : undefined}>
      <details open={isLinked}>
        <summary data-row>
          <code className="muted">{event.seq}</code>
          <Clock at={event.at} hasDate />
          <span>{name}</span>
          <span className="muted">
            {isBroken && <Badge look={["bad", Link2Off, "BROKEN"]} />} {detail}
          </span>
          <code className="muted wide-only">
            {String(event.prev_hash ?? "start").slice(0, 7)} → {event.hash.slice(0, 7)}
          </code>
        </summary>
        <div className="stack">
          <Code label={`Entry ${event.seq}`}>{revealed(JSON.stringify(event, null, 2))}</Code>
          <div className="cluster">
            {event.run_id && event.type !== "comparison_recorded" && (
              <Link href={runPath(event.run_id)}>Open its run</Link>
            )}
            <Link href={entryPath(event.seq)}>Link to this entry</Link>
          </div>
        </div>
      </details>
    </li>
  );
}
