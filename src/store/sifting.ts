// The filters of runs that SQL cannot apply alike in every database. They read rows until they have a page.
import { setImmediate } from "node:timers/promises";
import type { LedgerEvent } from "../core/ledger/events.js";
import { eventIncrements, type Increment, type RunRow, rowIncrements, type Tally } from "../core/ledger/run-row.js";
import type { RunFilter } from "../core/ports/store.js";

export interface RunSource {
  /** Applies all of a filter but `text` and `behind`. */
  rows(filter: RunFilter): Promise<RunRow[]>;
  eventsAt(seqs: readonly number[]): Promise<LedgerEvent[]>;
  eventsOf(taskId: string): Promise<LedgerEvent[]>;
}

const PAGE = 500;
/** These count on the day of an agent's call, which only the events have. */
const USAGE_FIGURES: readonly (keyof Tally)[] = ["cost_usd", "notional_cost_usd", "tokens", "unpriced_tokens"];

export async function siftedRuns(source: RunSource, filter: RunFilter): Promise<RunRow[]> {
  const { text, behind, limit } = filter;
  if (!text && !behind) return source.rows(filter);
  const found: RunRow[] = [];
  for (let { before } = filter; ; await setImmediate()) {
    const page = await source.rows({ ...filter, before, limit: PAGE });
    for (const row of text ? await withWords(source, page, text) : page) {
      if (found.length === limit) return found;
      if (!behind || (await addsTo(source, row, behind))) found.push(row);
    }
    if (page.length < PAGE) return found;
    before = page.at(-1)?.seq;
  }
}

/** In lower case, and without accents or invisible marks. */
function folded(text: string): string {
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\p{Mn}\p{Cf}]/gu, "");
}

async function withWords(source: RunSource, rows: readonly RunRow[], text: string): Promise<RunRow[]> {
  const words = folded(text).split(/\s+/);
  const openings = await source.eventsAt(rows.map(({ seq }) => seq));
  const goals = new Map(openings.map((event) => [event.seq, "contract" in event ? event.contract.goal : ""]));
  return rows.filter(({ seq, title, branch, task_id, run_id }) => {
    const searched = folded([title, goals.get(seq), branch, task_id, run_id].join(" "));
    return words.every((word) => searched.includes(word));
  });
}

/** It asks the functions that make the tallies, so a figure and its list of runs cannot disagree. */
async function addsTo(
  source: RunSource,
  row: RunRow,
  { figure, fromDay }: NonNullable<RunFilter["behind"]>,
): Promise<boolean> {
  const counts = ([day, own]: Increment): boolean => own === figure && day >= fromDay;
  if (!USAGE_FIGURES.includes(figure)) return rowIncrements(row).some(counts);
  const { cost_usd, input_tokens, output_tokens } = row.usage;
  if (!cost_usd && input_tokens + output_tokens === 0) return false;
  const events = await source.eventsOf(row.task_id);
  return events.some((event) => event.run_id === row.run_id && eventIncrements(event).some(counts));
}
