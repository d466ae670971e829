import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import * as cbc from "../../src/index.js";
import { has } from "../support/needs.js";
import { hasPostgres } from "../support/postgres.js";
import { FIX, MISS, until } from "../support/shell-project.js";
import { startFleet } from "./fleet.js";
import { TEMPORAL } from "./processes.js";

const HANG = "exec sleep 300";
/** An orphan that was killed stays a zombie where the first process reaps none. */
const isAlive = (pid) =>
  /^[^Z\s]/.test(spawnSync("ps", ["-o", "stat=", "-p", pid], { encoding: "utf8" }).stdout.trim());
const ofType = (events, type) => events.filter((event) => event.type === type);
const attributes = (history, kind) => history.flatMap((event) => event[`${kind}EventAttributes`] ?? []);
const refusals = ({ lines }, id) => lines.filter((line) => line.includes(`has taken over the task ${id}`));

// One fleet lives through all of these in turn, and the last test goes over its whole ledger.
describe.runIf(hasPostgres() && has(TEMPORAL))("a fleet", () => {
  let fleet;
  beforeAll(async () => {
    fleet = await startFleet();
  });
  beforeEach(({ onTestFailed }) =>
    onTestFailed(() => {
      for (const { pid, lines } of fleet.workers) console.error(`Worker ${pid}:\n${lines.slice(-20).join("\n")}`);
    }),
  );
  afterAll(() => fleet?.stop());

  const hasEnded = async (id) => attributes(await fleet.historyOf(id), "workflowExecutionCompleted").length > 0;

  test("performs each of the engine's steps as an activity, and tells Temporal only ids", async () => {
    const id = await fleet.submit("plain", `if [ $CBC_ATTEMPT = 1 ]; then ${MISS}; else ${FIX}; fi`, {
      goal: "Fix addition\n\nThe launch code is swordfish.",
      candidates: 2,
      challengerCommand: `echo '[ "$(sh add.sh 1 1)" = 2 ]' > tests/challenge.sh`,
    });
    await fleet.reaches("completed", id);
    await until(() => hasEnded(id));
    const history = await fleet.historyOf(id);
    const activities = attributes(history, "activityTaskScheduled").map(({ activityType }) => activityType.name);
    expect(new Set(activities)).toEqual(
      new Set([
        "turn",
        "baseline",
        "plan",
        "author",
        "commit",
        "judge",
        "review",
        "deliver",
        "write_challenge",
        "sort_challenge",
        "run_challenge",
      ]),
    );
    expect(activities.filter((name) => name === "author").length).toBeGreaterThanOrEqual(4);

    const decoded = (key, value) => (key === "data" ? Buffer.from(value, "base64").toString() : value);
    const told = JSON.stringify(history, decoded);
    expect(told).toContain(`\\"taskId\\":\\"${id}\\"`);
    expect(told).not.toMatch(/swordfish|add\.sh|postgres:/);
  });

  test("goes on without a worker that is killed, and one that is frozen, whose agent ends when it wakes", async () => {
    const ids = [];
    for (const name of ["killed", "frozen"]) ids.push(await fleet.submit(name, fleet.atFirst(name, HANG)));
    const [killed, frozen] = [await fleet.started("killed"), await fleet.started("frozen")];
    await killed.worker.signal("SIGKILL");
    void frozen.worker.signal("SIGSTOP");
    await Promise.all([fleet.reaches("completed", ...ids), fleet.addWorker()]);
    for (const id of ids) expect(ofType(await fleet.eventsOf(id), "run_resumed")[0].after_crash).toBe(true);

    const before = await fleet.eventsOf(ids[1]);
    expect(isAlive(frozen.agent)).toBe(true);
    void frozen.worker.signal("SIGCONT");
    await until(() => refusals(frozen.worker, ids[1]).length > 0);
    expect([isAlive(killed.agent), isAlive(frozen.agent)]).toEqual([false, false]);
    expect(await fleet.eventsOf(ids[1])).toEqual(before);
  });

  test("refuses the finished work of a worker that wakes after its task has moved on", async () => {
    const freeze = "kill -STOP $(echo $CBC_PROCESS | cut -d- -f1); echo late > late.txt";
    const id = await fleet.submit("late", fleet.atFirst("late", freeze));
    await fleet.reaches("completed", id);
    const [{ worker }, successor] = fleet.calls("late");
    expect(successor.worker).not.toBe(worker);

    const before = await fleet.eventsOf(id);
    void worker.signal("SIGCONT");
    await until(() => refusals(worker, id).length > 0);
    expect(await fleet.eventsOf(id)).toEqual(before);
    expect(String(await cbc.diff(id, fleet.options))).toMatch(/^diff --git a\/add.sh(?![^]*late.txt)/);
  });

  /** A task whose agent is at work, and finishes when `finish` is called. */
  async function inMidAttempt(name) {
    const [go, gone] = [fleet.beside(`go-${name}`), fleet.beside(`gone-${name}`)];
    const id = await fleet.submit(name, `until [ -e ${go} ]; do sleep 0.2; done; ${FIX}; touch ${gone}`);
    await fleet.started(name);
    return { id, finish: () => (fleet.project.beside(`go-${name}`, ""), until(() => existsSync(gone))) };
  }

  test("outlasts a restart of Postgres, during which an agent finishes", async () => {
    const { id, finish } = await inMidAttempt("postgres");
    await fleet.postgres.restart(() => finish().then(() => sleep(1000)));
    await fleet.reaches("completed", id);
    expect(ofType(await fleet.eventsOf(id), "agent_finished").length).toBe(1);
  });

  test.each([
    ["keeps", false],
    ["has lost", true],
  ])("outlasts a restart of Temporal, which %s its history", async (_, forgetting) => {
    const { id, finish } = await inMidAttempt(`temporal-${forgetting}`);
    const ids = [id];
    const finished = async () => ofType(await fleet.eventsOf(id), "agent_finished");
    const meanwhile = async () => {
      await finish();
      await until(async () => (await finished()).length > 0);
      ids.push(await fleet.submit("meanwhile", FIX));
    };
    await fleet.temporal.restart(meanwhile, { forgetting });
    await fleet.reaches("completed", ...ids);
    const [{ seq }] = await finished();
    expect(ofType(await fleet.eventsOf(id), "attempt_started").filter((event) => event.seq > seq)).toEqual([]);
  });

  test("hands a task over at SIGTERM, without counting that as a crash", async () => {
    const id = await fleet.submit("leaving", fleet.atFirst("leaving", HANG));
    const { worker, agent } = await fleet.started("leaving");
    expect([await worker.signal("SIGTERM"), isAlive(agent)]).toEqual([0, false]);
    await fleet.reaches("completed", id);
    expect(ofType(await fleet.eventsOf(id), "run_resumed")[0].after_crash).toBe(false);
  });

  test("obeys pause, stop, resume and approve from a machine that has no SDK", async () => {
    const { options } = fleet;
    await cbc.pause(options);
    const id = await fleet.submit("held", fleet.atFirst("held", HANG), {
      reviewerCommand: undefined,
      reviewer: "none",
    });
    await sleep(1000);
    expect(await fleet.stateOf(id)).toBe("queued");
    await cbc.resume(options);

    const { agent } = await fleet.started("held");
    expect(await cbc.stopTask(id, options)).toMatchObject({ state: "waiting_human", suspended: true });
    expect(isAlive(agent)).toBe(false);
    await cbc.resumeTask(id, options);
    await until(async () => ofType(await fleet.eventsOf(id), "run_settled").length > 0);
    // Until its workflow sleeps, the turn that is ending could see the approval itself, and need no signal.
    await until(async () => attributes((await fleet.historyOf(id)).slice(-1), "timerStarted").length > 0);
    expect(await cbc.approve(id, options)).toMatchObject({ state: "completed" });

    await until(() => hasEnded(id));
    const signals = attributes(await fleet.historyOf(id), "workflowExecutionSignaled");
    expect(signals.map(({ signalName }) => signalName)).toContain("approval_granted");
  });

  test("leaves an agent alone on every machine once one has found it without capacity", async () => {
    const scarce = () => fleet.submit("scarce", null, { agent: "scarce", reviewer: "none" });
    const first = await scarce();
    await fleet.reaches("waiting_capacity", first);
    const second = await scarce();
    await fleet.reaches("completed", await fleet.submit("other", FIX));
    expect([await fleet.stateOf(second), fleet.calls("scarce").length]).toEqual(["queued", 1]);

    fleet.project.beside("capacity", "");
    await cbc.resumeTask(first, fleet.options);
    await fleet.reaches("waiting_human", first, second);
    for (const id of [first, second]) await cbc.approve(id, fleet.options);
  });

  test("calls no agent on any machine once one has spent the day's budget", async () => {
    const dear = await fleet.submit("dear", null, { agent: "claude", reviewer: "none", challenger: "none" });
    await fleet.reaches("waiting_human", dear);
    await cbc.approve(dear, fleet.options);
    const ids = [await fleet.submit("tomorrow", FIX), await fleet.submit("tomorrow", FIX)];
    await fleet.reaches("waiting_capacity", ...ids);
    expect(fleet.calls("tomorrow")).toEqual([]);
    for (const id of ids) {
      expect((await cbc.show(id, fleet.options)).state_reason).toBe("the day's budget of $1 is spent");
      fleet.submitted.splice(fleet.submitted.indexOf(id), 1);
    }
  });

  test("has lost no task and delivered none twice, and its ledger verifies", async () => {
    const delivered = ofType(await fleet.ledger(), "change_delivered");
    expect(delivered.map(({ task_id }) => task_id).sort()).toEqual(fleet.submitted.toSorted());
    expect(await cbc.verifyLedger(fleet.options)).toMatchObject({ intact: true });

    // Of the four that there were, one was killed and one has left.
    const living = fleet.workers.filter((worker) => worker.isAlive());
    expect(await Promise.all(living.map((worker) => worker.signal("SIGTERM")))).toEqual([0, 0]);
    for (const line of fleet.workers.flatMap(({ lines }) => lines)) expect(JSON.parse(line)).toHaveProperty("level");
  });
});
