import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { LeaseLostError, RunExistsError } from "../../src/core/errors.js";
import { redactor } from "../../src/core/secrets/redact.js";
import { decideVerdict } from "../../src/core/verdict/verdict.js";
import { verifyLedger } from "../../src/index.js";
import { dailyFigures } from "../../src/library/queries/figures.js";
import { freshLease } from "../../src/library/runs/lease.js";
import { openStore } from "../../src/store/open.js";
import { hasPgBouncer, hasPostgres, startPgBouncer, startPostgres } from "../support/postgres.js";
import { scratchFolder } from "../support/project.js";
import { CHECKING, paused, QUEUE, queued, settled, spending, started } from "./facts.js";

const [canServe, canPool] = [hasPostgres(), hasPgBouncer()];
let postgres;
let pooler;
beforeAll(async () => {
  if (canServe) postgres = await startPostgres();
  if (canPool) pooler = await startPgBouncer(postgres);
});
afterAll(async () => {
  await pooler?.stop();
  await postgres?.stop();
});

const STORES = [
  ["SQLite", true, async () => null],
  ["Postgres", canServe, () => postgres.newDatabase()],
  ["Postgres through PgBouncer", canPool, async () => pooler.through(await postgres.newDatabase())],
].filter(([, isThere]) => isThere);

const A = { task_id: "a", run_id: "run-a" };
const VERIFIED = decideVerdict({ checks: [{ name: "tests", status: "passed", duration_seconds: 1, tests: null }] }, []);
const ids = (rows) => rows.map(({ run_id }) => run_id);

describe.each(STORES)("%s", (_name, _isThere, newUrl) => {
  async function fresh() {
    const [url, home] = [await newUrl(), scratchFolder()];
    const store = await openStore(url, home, redactor(["hunter2-secret"]));
    const verify = () => verifyLedger({ env: { CBC_HOME: home, CBC_STORE: url ?? "sqlite" } });
    return { store, expectIntact: async () => expect((await verify()).first_break).toBeNull() };
  }

  test("events link up, hide secrets, and are added all together or not at all", async () => {
    const { store, expectIntact } = await fresh();
    expect(await store.head()).toBe(0);
    const [one] = await store.begin("a", "run-a", [paused("one")]);
    const [two] = await store.begin("a", "run-b", [paused("two")]);
    const [three, four] = await store.append(A, [paused("three hunter2-secret"), paused("four")]);
    expect(two).toMatchObject({ seq: 2, task_id: "a-2", prev_hash: one.hash, prev_task_hash: null });
    expect(three).toMatchObject({ prev_hash: two.hash, prev_task_hash: one.hash, reason: "three [redacted]" });
    expect((await store.begin("a", "run-c", [paused()]))[0].task_id).toBe("a-3");

    await expect(store.append(A, [paused(), { type: "no_such_event" }])).rejects.toThrow();
    expect(await store.head()).toBe(5);
    expect(await store.eventsOf("a", 1)).toEqual([three, four]);
    expect(await store.eventsAfter(1, 2)).toEqual([two, three]);
    await expectIntact();
  });

  test("any text survives, in events, rows and blobs", async () => {
    const { store, expectIntact } = await fresh();
    const text = "nul \0 quote ' \" \\ $1 ? 🙂 \u2028";
    const title = `${text} half a pair \ud800`;
    await store.begin("a", "run-a", started(title));
    expect((await store.eventsOf("a"))[0].title).toBe(title);
    expect((await store.listRuns({ limit: 1 }))[0].title).toBe(title);
    expect(await store.findRuns("\0", 1)).toEqual([]);
    expect(await store.getBlob(await store.putBlob(text))).toBe(text);
    await expectIntact();
  });

  test("blobs are kept by their content", async () => {
    const { store } = await fresh();
    const id = await store.putBlob("é hunter2-secret");
    expect([await store.getBlob(id), await store.blobSize(id)]).toEqual(["é [redacted]", 13]);
    expect(await store.putBlob("é [redacted]")).toBe(id);
    expect(await store.getBlob(await store.putBlob("hunter2-secret", { verbatim: true }))).toBe("hunter2-secret");
    expect(await store.blobSize(await store.putBlob(""))).toBe(0);
    await store.removeBlob(id);
    expect(await store.blobSize(id)).toBeNull();
    await expect(store.getBlob(id)).rejects.toThrow("missing");
  });

  test("lists, counts and tallies follow the events, and can be made again", async () => {
    const { store, expectIntact } = await fresh();
    const blob = await store.putBlob("text");
    const [{ at }] = await store.begin("a", "run-a", started("Fix the 100% Parser"));
    await store.begin("ab", "run-b", started("Other", { repository: "/other" }));
    await store.append(A, [spending(0.1, blob), spending(0.2, blob)]);
    await store.append(A, [settled("failed"), queued("run-c", "remediation", blob)]);
    await store.append({ task_id: "ab", run_id: "run-b" }, [CHECKING]);

    const list = async (filter) => ids(await store.listRuns({ limit: 10, ...filter }));
    for (const step of [expectIntact, () => store.signer.rekey()]) {
      await step();
      expect(await list({})).toEqual(["run-c", "run-b", "run-a"]);
      expect(await list({ latest: true, limit: Number.MAX_SAFE_INTEGER })).toEqual(["run-c", "run-b"]);
      expect(await list({ states: ["failed", "queued"], limit: 1 })).toEqual(["run-c"]);
      expect(await list({ states: [] })).toEqual([]);
      expect(await list({ cause: "remediation" })).toEqual(["run-c"]);
      expect(await list({ verdict: "VERIFIED" })).toEqual([]);
      expect(await list({ repository: "/other" })).toEqual(["run-b"]);
      expect([await list({ text: "0% pARSER" }), await list({ text: "M%d" })]).toEqual([["run-a"], []]);
      expect(await list({ before: 4 })).toEqual(["run-a"]);
      expect(ids(await store.findRuns("a", 10))).toEqual(["run-c", "run-a", "run-b"]);
      expect(ids(await store.findRuns("run_", 10))).toEqual([]);
      expect(await store.countTasks()).toEqual({ queued: 1, running: 1 });
      const days = [...(await store.tallies(at.slice(0, 10))).values()];
      const total = (figure) => days.reduce((sum, day) => sum + day[figure], 0);
      expect(["runs", "cost_usd", "tokens"].map(total)).toEqual([3, 0.3, 30]);
    }
    expect((await store.tallies("9999-01-01")).size).toBe(0);
    await expectIntact();
  });

  test("a search finds words in any order, case and accent, in the goal and the branch too", async () => {
    const { store } = await fresh();
    await store.begin(
      "a",
      "run-a",
      started("Échec du paiement", { goal: "Échec du paiement\n\nWhen the ПОЧТА is late" }),
    );
    await store.begin("b", "run-b", started("Round\u200f the cents"));
    const delivered = { type: "change_delivered", tree: "t", commit: "c", branch: "team/rounding-7" };
    await store.append({ task_id: "b", run_id: "run-b" }, [delivered]);
    for (let more = 0; more < 3; more++) await store.begin("c", `run-c${more}`, started("Other cents"));

    const found = {
      échec: ["run-a"],
      "PAIEMENT  echec ": ["run-a"],
      "e\u0301chec почта": ["run-a"],
      "team/rounding-7": ["run-b"],
      "cents round": ["run-b"],
      "cents paiement": [],
      cents: ["run-c2", "run-c1"],
    };
    for (const [text, runs] of Object.entries(found))
      expect([text, ids(await store.listRuns({ text, limit: 2 }))]).toEqual([text, runs]);
  });

  test("the runs behind a figure are those that add to it in the period, and only judged runs give a time", async () => {
    const { store } = await fresh();
    const blob = await store.putBlob("text");
    const judged = { type: "verdict_reached", attempt: 1, tree: "t", verification: VERIFIED, unsafe_claim: false };
    const clock = vi.useFakeTimers({ toFake: ["Date"] });
    onTestFinished(() => void vi.useRealTimers());
    const history = [
      ["2030-01-01T23:00:00Z", "spent-before", [...started(), spending(1, blob)]],
      ["2030-01-01T23:59:59Z", "spent-after", started()],
      ["2030-01-02T00:00:01Z", "spent-after", [spending(2, blob)]],
      ["2030-01-02T01:00:00Z", "spent-before", [settled("failed")]],
      ["2030-01-02T02:00:00Z", "judged", started()],
      ["2030-01-02T02:00:10Z", "judged", [judged]],
      ["2030-01-02T03:00:00Z", "at-work", started()],
      ["2030-01-02T03:00:03Z", "at-work", [spending(null, blob)]],
    ];
    for (const [time, id, facts] of history) {
      clock.setSystemTime(time);
      await (facts.length > 1 ? store.begin(id, id, facts) : store.append({ task_id: id, run_id: id }, facts));
    }

    const fromDay = "2030-01-02";
    const behind = async (figure) => ids(await store.listRuns({ behind: { figure, fromDay }, limit: 10 }));
    expect(await behind("runs")).toEqual(["at-work", "judged"]);
    expect(await behind("verified")).toEqual(["judged"]);
    expect(await behind("cost_usd")).toEqual(["spent-after"]);
    expect(await behind("tokens")).toEqual(["at-work", "spent-after"]);
    expect(await behind("unsafe_claims")).toEqual([]);
    expect(await dailyFigures(store, fromDay)).toMatchObject([{ cost_usd: 2, seconds: 13, judged_seconds: 10 }]);
  });

  test("of those who begin the same run at once, one does", async () => {
    const { store } = await fresh();
    const outcomes = await Promise.allSettled([1, 2, 3].map(() => store.begin("a", "run-a", started())));
    expect(outcomes.flatMap(({ reason }) => reason ?? [])).toEqual(Array(2).fill(expect.any(RunExistsError)));
    expect(await store.countTasks()).toEqual({ running: 1 });
  });

  test("a lease goes to one claimant, and fences out the one before", async () => {
    const { store } = await fresh();
    const lease = () => ({ ...freshLease(), task_id: "a" });
    const old = lease();
    await store.begin("a", "run-a", started(), old);
    const [held] = await store.leases();
    expect(held).toMatchObject({ task_id: "a", token: old.token, holder: old.holder });
    expect(Math.abs(Date.parse(held.expires_at) - Date.parse(old.expires_at))).toBeLessThan(30_000);
    expect([await store.claim(lease()), await store.claim(old, old.token)]).toEqual([false, true]);

    const rivals = [lease(), lease(), lease(), lease()];
    const won = await Promise.all(rivals.map((rival) => store.claim(rival, old.token)));
    expect(won.filter(Boolean)).toHaveLength(1);
    const winner = rivals[won.indexOf(true)];
    await store.release(old);
    await expect(store.append(A, [CHECKING], old.token)).rejects.toThrow(LeaseLostError);
    expect(await store.append(A, [CHECKING], winner.token)).toHaveLength(1);

    await store.release(winner);
    await expect(store.append(A, [CHECKING], winner.token)).rejects.toThrow(LeaseLostError);
    expect([await store.claim(winner, winner.token), await store.claim(lease())]).toEqual([false, true]);
  });

  test("writers that race keep the chain whole, and a reader that follows them skips nothing", async () => {
    const { store, expectIntact } = await fresh();
    const writers = [1, 2, 3, 4].map(async (writer) => {
      const [run] = await store.begin("same", `run-${writer}`, started());
      for (let step = 0; step < 10; step++) await store.append(step % 2 ? run : QUEUE, [paused(), paused()]);
    });
    const heard = [];
    const reader = async () => {
      while (heard.length < 88) {
        heard.push(...(await store.eventsAfter(heard.at(-1)?.seq ?? 0, 7)));
        if (heard.at(-1)?.seq === 88) break;
        await new Promise(setImmediate);
      }
    };
    await Promise.all([...writers, reader()]);
    expect(heard.map(({ seq }) => seq)).toEqual(Array.from({ length: 88 }, (_, index) => index + 1));
    expect(await store.countTasks()).toEqual({ running: 4 });
    await expectIntact();
  });
});
