// A store as seen by someone who may know of some repositories only. Another's run is as good as absent.
import { looksLikeAddress, placeOfAddress } from "../../core/address.js";
import { groupBy, unique } from "../../core/collections.js";
import { eventIncrements, type RunRow, rowIncrements } from "../../core/ledger/run-row.js";
import type { RunFilter, Store } from "../../core/ports/store.js";
import { talliesOf } from "../../store/projections.js";
import { openCheckout } from "../../system/git/checkout.js";
import type { Session } from "../session/session.js";
import { remoteAddress } from "./origin.js";

const PAGE = 1000;
const ALL = Number.MAX_SAFE_INTEGER;

/**
 * For `Options.scope`. It narrows every query of runs, and so every call that takes an id. Events are not narrowed, since
 * the chain is checked as a whole. `repositories` are roots of checkouts, or addresses.
 */
export function scopeOf(repositories: readonly string[]): (session: Session) => Store {
  // Mirroring opens this machine's own ledger beside a team's store.
  const [own, shared] = [new Scope(repositories), new Scope(repositories)];
  return (session) => (session.isShared ? shared : own).narrow(session);
}

class Scope {
  private readonly repositories: readonly string[];
  private places: Promise<(string | null)[]> | undefined;
  /** Where each task from another machine came from, as of that update. */
  private readonly origins = new Map<string, { at: string; url: string | null }>();
  /** Every run up to this `seq` is known to be in the scope. */
  private coveredThrough = 0;
  private readonly totals = new Map<string, { head: number; value: unknown }>();

  constructor(repositories: readonly string[]) {
    this.repositories = repositories;
  }

  narrow(session: Session): Store {
    const { store } = session;
    return {
      ...store,
      listRuns: (filter) => this.list(session, filter),
      findRuns: async (prefix, limit) =>
        (await this.among(session, await store.findRuns(prefix, Math.max(limit, PAGE)))).slice(0, limit),
      countTasks: () => this.total(session, "tasks", store.countTasks(), () => this.count(session)),
      tallies: (from) => this.total(session, from, store.tallies(from), () => this.tally(session, from)),
    };
  }

  private async covers(session: Session, { repository, task_id, updated_at }: RunRow): Promise<boolean> {
    if (this.repositories.includes(repository)) return true;
    if (!looksLikeAddress(repository) && !session.isShared) return false;
    const url = looksLikeAddress(repository) ? repository : await this.originOf(session, task_id, updated_at);
    const place = url && placeOfAddress(url);
    this.places ??= Promise.all(this.repositories.map((one) => placeOf(session, one)));
    return Boolean(place) && (await this.places).includes(place);
  }

  private async originOf({ store }: Session, taskId: string, at: string): Promise<string | null> {
    const known = this.origins.get(taskId);
    if (known && (known.url !== null || known.at === at)) return known.url;
    const url = (await store.eventsOf(taskId)).find((event) => event.type === "commits_bundled")?.origin.url ?? null;
    this.origins.set(taskId, { at, url });
    return url;
  }

  private async among(session: Session, rows: readonly RunRow[]): Promise<RunRow[]> {
    const kept: RunRow[] = [];
    for (const row of rows) if (await this.covers(session, row)) kept.push(row);
    return kept;
  }

  private async list(session: Session, filter: RunFilter): Promise<RunRow[]> {
    const rows: RunRow[] = [];
    for (let { before } = filter, limit = Math.min(filter.limit, PAGE); rows.length < filter.limit; limit = PAGE) {
      const page = await session.store.listRuns({ ...filter, before, limit });
      rows.push(...(await this.among(session, page)));
      if (page.length < limit) break;
      before = page.at(-1)?.seq;
    }
    return rows.slice(0, filter.limit);
  }

  /** The store's own running totals will do for as long as all its runs are in the scope. */
  private async total<T>(session: Session, key: string, whole: Promise<T>, compute: () => Promise<T>): Promise<T> {
    const ofStore = await whole;
    if (await this.coversAll(session)) return ofStore;
    const head = await session.store.head();
    if (this.totals.get(key)?.head !== head) {
      const value = await compute();
      for (const [other, total] of this.totals) if (total.head !== head) this.totals.delete(other);
      this.totals.set(key, { head, value });
    }
    return this.totals.get(key)?.value as T;
  }

  private async coversAll(session: Session): Promise<boolean> {
    let newest: number | undefined;
    for (let before: number | undefined, limit = 1; ; limit = PAGE) {
      const page = (await session.store.listRuns({ before, limit })).filter(({ seq }) => seq > this.coveredThrough);
      if ((await this.among(session, page)).length < page.length) return false;
      newest ??= page[0]?.seq;
      if (page.length < limit) break;
      before = page.at(-1)?.seq;
    }
    this.coveredThrough = newest ?? this.coveredThrough;
    return true;
  }

  private async count(session: Session): ReturnType<Store["countTasks"]> {
    const byState = groupBy(await this.list(session, { latest: true, limit: ALL }), ({ state }) => state);
    return Object.fromEntries([...byState].map(([state, rows]) => [state, rows.length]));
  }

  private async tally(session: Session, fromDay: string): ReturnType<Store["tallies"]> {
    const rows = (await this.list(session, { limit: ALL })).filter(({ updated_at }) => updated_at >= fromDay);
    const increments = rows.flatMap((row) => rowIncrements(row));
    // What agents use counts on the day of its event, which a row does not have.
    const spent = rows.filter(({ usage }) => usage.input_tokens + usage.output_tokens + (usage.cost_usd ?? 0) > 0);
    for (const taskId of unique(spent.map(({ task_id }) => task_id)))
      increments.push(...(await session.store.eventsOf(taskId)).flatMap(eventIncrements));
    const sums = [...groupBy(increments, ([day, figure]) => `${day} ${figure}`).values()].map((same) => ({
      day: same[0]?.[0] ?? "",
      figure: same[0]?.[1] ?? "",
      amount: same.reduce((total, [, , amount]) => total + amount, 0),
    }));
    return talliesOf(sums.filter(({ day }) => day >= fromDay).sort((a, b) => a.day.localeCompare(b.day)));
  }
}

async function placeOf(session: Session, repository: string): Promise<string | null> {
  const address = looksLikeAddress(repository)
    ? repository
    : await openCheckout(repository).then(
        (checkout) => remoteAddress(session, checkout),
        () => null,
      );
  return address && placeOfAddress(address);
}
