import { existsSync, readdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, expect, test } from "vitest";
import { eventStream } from "../../src/server/event-stream.js";
import { Tail } from "../../src/server/tail.js";
import { openSqliteStore } from "../../src/store/sqlite/store.js";
import { eventsIn, staffedProject, startServer } from "../support/server.js";

const project = staffedProject();
const store = openSqliteStore(project.env.CBC_HOME, (text) => text);
afterAll(() => store.close());

/** Written through another connection than the server's, as another process would. */
const append = (length, name = "tests") =>
  store.append(
    { task_id: "", run_id: "" },
    Array.from({ length }, () => ({ type: "check_started", attempt: 0, name, purpose: "the base" })),
  );
const range = (after, last) => Array.from({ length: last - after }, (_, index) => after + 1 + index);
const idsIn = async (response, last) => (await eventsIn(response, last)).map(({ id }) => id);

test("clients that join at any point, or resume after a restart, get each event once and in order", async () => {
  await append(5);
  const server = await startServer(project, { work: false });
  const clients = [];
  for (let round = 0; round < 10; round++) {
    const after = round % 2 === 0 ? 0 : await store.head();
    clients.push({ after, ids: idsIn(await server.call(`/events?after=${after}`), 305) });
    await append(30);
    await sleep(30);
  }
  for (const { after, ids } of clients) expect(await ids).toEqual(range(after, 305));

  const cutOff = idsIn(await server.call("/events?after=300"));
  await server.stop();
  await cutOff.catch(() => {});
  await append(3);
  const again = await startServer(project, { work: false });
  expect(await idsIn(await again.call("/events?after=0", { headers: { "last-event-id": "305" } }), 308)).toEqual([
    306, 307, 308,
  ]);
  await again.stop();
});

test("a client that stalls is sent nothing more, and later catches up from the store", async () => {
  const after = await store.head();
  const tail = new Tail(after, project.options);
  let taken = 0;
  const sift = (frames) => {
    taken += frames.length;
    return { frames, isOver: false };
  };
  const stalled = eventStream(tail, { after, sift }, new AbortController().signal);
  tail.add(await append(2500));
  await sleep(20);
  expect(taken).toBe(0);
  expect(await idsIn(stalled, after + 2500)).toEqual(range(after, after + 2500));
});

test("text in an event cannot pose as a message of its own", async () => {
  const name = "x\n\nid: 1\ndata: {}\r\r";
  const [{ seq }] = await append(1, name);
  const response = eventStream(new Tail(seq, project.options), { after: seq - 1 }, new AbortController().signal);
  expect(await eventsIn(response, seq)).toMatchObject([{ id: seq, name }]);
});

test.runIf(existsSync("/proc/self/fd"))("requests leave no connections to the store behind", async () => {
  const server = await startServer(project, { work: false });
  const openFiles = () => readdirSync("/proc/self/fd").length;
  await server.get("/status");
  const before = openFiles();
  const growth = [];
  for (let round = 0; round < 20; round++) {
    await server.get("/status");
    growth.push(openFiles() - before);
  }
  await server.stop();
  expect(Math.max(...growth)).toBeLessThan(5);
});
