import { expect, test } from "vitest";
import { dispatchingOf } from "../src/core/queue/dispatch.js";

const MINUTE = 60_000;
const at = new Date(0).toISOString();
const sent = (ticket) => ({ type: "job_dispatched", ticket, at });
const job = (ticket, conclusion) => ({ title: `Remediate task ${ticket}`, url: `job-${ticket}`, conclusion });
const three = [sent("a"), sent("b"), sent("c")];

test.each([
  ["it has had no job", [], [], 0, { kind: "dispatch", reaped: false }],
  ["its job is not listed yet", [sent("a")], [job("x", "failure")], 9, { kind: "wait" }],
  ["its job was never listed", [sent("a")], [], 11, { kind: "dispatch", reaped: true }],
  ["its job waits for a runner", [sent("a")], [job("a", null)], 600, { kind: "wait" }],
  ["its job has waited for a day", [sent("a")], [job("a", null)], 1441, { kind: "dispatch", reaped: true }],
  ["its job failed, by a clock that is behind", [sent("a")], [job("a", "failure")], -1, { kind: "dispatch" }],
  ["its third job is under way", three, [job("b", "failure"), job("c", null)], 30, { kind: "wait" }],
  ["its third job ended too", three, [job("c", "success")], 30, { reason: expect.stringContaining("job-c (success)") }],
  ["its last job brought it to rest", [...three, { type: "run_settled" }], [], 0, { kind: "dispatch", reaped: false }],
  ["a person resumed it", [...three, { type: "task_resumed" }], [], 0, { kind: "dispatch", reaped: false }],
])("a due task: %s", (_case, events, jobs, minutes, expected) => {
  expect(dispatchingOf([{ type: "run_queued" }, ...events], jobs, minutes * MINUTE)).toMatchObject(expected);
});
