// What needs no Temporal server.
import { join } from "node:path";
import { expect, test } from "vitest";
import { TemporalConfig } from "../../src/config/temporal-config.js";
import { connectionOptions } from "../../src/fleet/service.js";
import { Steps } from "../../src/fleet/steps.js";
import { isEarlier, taskStatusOf } from "../../src/fleet/turn.js";
import * as cbc from "../../src/index.js";
import { withSession } from "../../src/library/session/session.js";
import { findSdk } from "../../src/library/team/temporal.js";
import { scratchFolder, startCli, writeFiles } from "../support/project.js";
import { APPROVE, FIX, shellProject, until } from "../support/shell-project.js";

const ADDRESS = { address: "127.0.0.1:1" };

test("without `temporal` a worker works the queue by itself, and says so", async () => {
  const project = shellProject();
  const { task_id } = await project.submit(FIX, APPROVE);
  const { child, finished } = startCli(["worker"], { env: project.env });
  await until(async () => (await cbc.show(task_id, project.options)).state === "completed");
  child.kill("SIGTERM");
  const { code, stderr } = await finished;
  const log = stderr.trim().split("\n").map(JSON.parse);
  expect([code, log[0].message]).toEqual([0, "working the queue directly, since `temporal` is not set"]);
  expect(log).toContainEqual(expect.objectContaining({ event: "verdict_reached", task_id }));
});

test("a stop that a lost worker never answered is obeyed by the next", async () => {
  const project = shellProject();
  const { task_id, run_id } = await project.submit(FIX, APPROVE);
  const request = { type: "stop_requested", by: "the night shift", reason: "" };
  await withSession(project.options, ({ store }) => store.append({ task_id, run_id }, [request]));
  expect(await project.drain()).toMatchObject([{ state: "waiting_human", state_reason: "stopped by the night shift" }]);
  expect(project.calls()).toEqual([]);
  await cbc.resumeTask(task_id, project.options);
  expect(await project.drain()).toMatchObject([{ state: "completed" }]);
});

test("`temporal` is refused a ledger that no other machine can reach", async () => {
  const project = shellProject({ temporal: ADDRESS });
  const { code, stderr } = await project.cli(["worker", "--config", project.options.config]);
  expect([code, stderr]).toEqual([2, expect.stringContaining("Set `store` to a Postgres URL")]);
  expect(await cbc.doctor(project.options)).toContainEqual(
    expect.objectContaining({ subject: "temporal", status: "fault" }),
  );
});

test("an SDK of another release is refused, with the command that installs ours", () => {
  const home = join(scratchFolder(), "my home");
  const install = (version) =>
    writeFiles(home, { "temporal/node_modules/@temporalio/worker/package.json": JSON.stringify({ version }) });
  install("1.2.8");
  const hint = `Add it: npm install --prefix '${home}/temporal' @temporalio/worker@1.28`;
  expect(() => findSdk({ home })).toThrow(expect.objectContaining({ hint }));
  install("1.28.3");
  expect(findSdk({ home }).version).toBe("1.28.3");
});

test("a credential turns TLS on", () => {
  const config = TemporalConfig.parse(ADDRESS);
  expect(connectionOptions(config, {})).toMatchObject({ tls: false });
  expect(connectionOptions(config, { TEMPORAL_API_KEY: "key" })).toMatchObject({ apiKey: "key", tls: {} });
  expect(() => connectionOptions(config, { TEMPORAL_TLS_CLIENT_KEY_PATH: import.meta.filename })).toThrow("needs its");
});

test.each([
  ["first/9", true],
  ["first/10", false],
  ["first/11", false],
  ["second/1", false],
  ["5f0c1d6e-the-token-of-a-control", false],
])("the tenth turn of a workflow may take the lease %s: %s", (token, mayTake) => {
  expect(isEarlier({ token }, { series: "first", number: 10 })).toBe(mayTake);
});

test.each([
  ["queued", null, true, { is: "ready" }],
  ["queued", null, false, { is: "deferred" }],
  ["waiting_capacity", 5000, true, { is: "waiting", forMs: 4000 }],
  ["waiting_capacity", 500, true, { is: "ready" }],
  ["quarantined", null, true, { is: "waiting", forMs: null }],
  ["cancelled", null, false, { is: "over" }],
])("a task that is %s until %s, after work (%s), stands as %j", (state, untilMs, hadWork, standing) => {
  const resumes_at = untilMs && new Date(untilMs).toISOString();
  expect(taskStatusOf({ state, resumes_at }, hadWork, 1000)).toEqual(standing);
});

test("a step is performed once however often its activity comes, and never after it was ended", async () => {
  const steps = new Steps();
  const seen = { ids: [], performed: [] };
  const through = (signal) =>
    steps.through(
      async (id) => void seen.ids.push(id),
      async () => void seen.performed.push(signal),
      signal,
    );
  const ending = new AbortController();
  const [kept, ended] = [through(new AbortController().signal), through(ending.signal)];
  ending.abort(new Error("no longer wanted"));
  await Promise.all(
    [...seen.ids, ...seen.ids]
      .map((id) => steps.perform(id))
      .concat(
        kept,
        ended.catch(() => {}),
      ),
  );
  await expect(ended).rejects.toThrow("no longer wanted");
  await steps.perform(seen.ids[0]);
  expect([seen.ids.length, seen.performed.length]).toEqual([2, 1]);
});
