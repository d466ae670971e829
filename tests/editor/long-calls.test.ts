import { expect, test } from "vitest";
import { LongCalls } from "../../src/editor/mcp/long-calls.js";

function slowWork() {
  const started = [];
  const calls = new LongCalls();
  const start = (signal) => new Promise((finish) => started.push({ signal, finish }));
  const wait = (tree, signal = new AbortController().signal) =>
    calls.wait({ key: "verify", tree, waitMs: 1, signal }, start);
  return { started, wait };
}

test("the same call made again gets the result of the work that went on, once", async () => {
  const { started, wait } = slowWork();
  expect([await wait("a"), await wait("a")]).toEqual([null, null]);
  started[0].finish("VERIFIED");
  expect([await wait("a"), started.length]).toEqual(["VERIFIED", 1]);
  expect([await wait("a"), started.length]).toEqual([null, 2]);
});

test("a result is never given for files that have changed since", async () => {
  const { started, wait } = slowWork();
  await wait("a");
  started[0].finish("VERIFIED");
  expect(await wait("b")).toBeNull();
  expect(started.map(({ signal }) => signal.aborted)).toEqual([true, false]);
});

test("cancelling a later call ends the work", async () => {
  const { started, wait } = slowWork();
  await wait("a");
  const cancelling = new AbortController();
  const waiting = wait("a", cancelling.signal);
  cancelling.abort();
  await waiting;
  expect(started[0].signal.aborted).toBe(true);
});
