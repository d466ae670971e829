import type { ReactNode } from "react";
import { Link } from "wouter";
import type { LedgerEvent } from "../../../src/core/ledger/events.js";
import { wordsFor } from "../text/event-words.js";
import { Clock } from "./time.js";

export const entryPath = (seq: number): string => `/ledger?seq=${seq}`;

export function EventList({ events, namesRuns }: { events: readonly LedgerEvent[]; namesRuns?: boolean }): ReactNode {
  return (
    <ol className="event-list">
      {events.map((event) => {
        const { name, detail } = wordsFor(event);
        return (
          <li key={event.seq}>
            <Link href={entryPath(event.seq)}>
              <Clock at={event.at} />
              <span>{name}</span>
              <span className="muted">{detail}</span>
              {namesRuns && <code className="muted wide-only">{event.run_id?.slice(0, 6)}</code>}
            </Link>
          </li>
        );
      })}
    </ol>
  );
}
