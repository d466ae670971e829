import { afterAll, expect, test } from "vitest";
import { verify } from "../../src/index.js";
import { Run, RunPage } from "../../src/server/shapes.js";
import { SHAPES, TRIANGLE_FIX, TRIANGLE_TEST } from "../support/samples.js";
import { eventsIn, staffedProject, startServer } from "../support/server.js";

const project = staffedProject(
  { fixer: { files: { ...TRIANGLE_FIX, ...TRIANGLE_TEST }, first: 'echo "token: ${CBC_API_TOKEN:-unset}"' } },
  { ...SHAPES, "src/spare.js": "function spare() {\n  return 1;\n}\n" },
);
const server = await startServer(project);
afterAll(() => server.stop());
const followed = async (id) => eventsIn(await server.call(`/runs/${id}/stream`));

test("a task is submitted, followed to its verdict, read, approved and rolled back", async () => {
  const submitted = await server.post("/tasks", { goal: "triangle() is twice too large", agent: "fixer" });
  expect(submitted).toMatchObject({ status: 201, body: { cause: "submitted" } });
  const at = `/runs/${submitted.body.run_id}`;

  const events = await followed(submitted.body.run_id);
  expect(events.at(-1)).toMatchObject({ type: "run_settled", state: "waiting_human" });
  expect(events).toMatchObject((await server.get(`${at}/events`)).body.events);
  const resumed = (seq) => server.call(`${at}/stream`, { headers: { "last-event-id": String(seq) } });
  expect(await eventsIn(await resumed(events[2].seq))).toEqual(events.slice(3));
  expect((await resumed(events.at(-1).seq)).status).toBe(204);

  const run = Run.parse((await server.get(at)).body);
  expect(run).toMatchObject({ verification: { status: "VERIFIED" }, controls: expect.arrayContaining(["approve"]) });
  expect(await (await server.call(`${at}/diff`)).text()).toContain("+  return (base * height) / 2;");
  expect((await server.get(`${at}/logs`)).body.logs[0].text).toContain("token: unset");
  const { prompt } = events.find(({ type }) => type === "attempt_started");
  expect(await (await server.call(`${at}/texts/${prompt}`)).text()).toContain("twice too large");
  expect((await server.get(`${at}/texts/${events[1].order}`)).status).toBe(404);
  expect(await (await server.call(`${at}/report`)).text()).toMatch(/^<!doctype html>[^]*twice too large/i);
  expect((await server.get("/figures?days=2")).body.total).toMatchObject({ runs: 1, verified: 1 });

  expect(await server.post(`${at}/approve`, { tree: "another" })).toMatchObject({ status: 409 });
  const { body: approved } = await server.post(`${at}/approve`, { tree: run.tree, by: "on call" });
  expect(approved).toMatchObject({ state: "completed", approved_by: "on call (API)" });
  expect(project.git("branch", "--list", approved.delivery.branch)).not.toBe("");
  expect((await server.post(`/tasks/${run.task_id}/rollback`)).body.state).toBe("cancelled");
  expect(project.git("branch", "--list", approved.delivery.branch)).toBe("");
});

test("a proposal starts from the map and a file's symbols", async () => {
  expect((await server.get("/map")).body.files.map(({ path }) => path)).toContain("src/spare.js");
  expect((await server.get("/symbols?path=src/spare.js")).body.symbols).toEqual([
    { name: "spare", line: 1, code: "function spare() {\n  return 1;\n}" },
  ]);
  const proposal = { action: "delete", path: "src/spare.js" };
  expect((await server.post("/proposals", { ...proposal, symbol: "absent" })).body.error.hint).toBe("It has: spare.");
  const { status, body } = await server.post("/proposals", { ...proposal, symbol: "spare" });
  expect(status).toBe(202);
  const events = await followed(body.run_id);
  expect(events[0]).toMatchObject({ type: "task_created", by: "the API" });
  expect(events).toContainEqual(
    expect.objectContaining({ type: "verdict_reached", verification: expect.objectContaining({ status: "VERIFIED" }) }),
  );
});

test("a paused queue holds tasks, each control applies, and lists come in pages", async () => {
  expect((await server.post("/queue/pause", { reason: "lunch" })).body.queue).toMatchObject({ reason: "lunch" });
  const { task_id } = (await server.post("/tasks", { goal: "Held task" })).body;
  const states = [];
  for (const control of ["stop", "resume", "goal", "reject", "release"]) {
    const { body } = await server.post(`/tasks/${task_id}/${control}`, control === "goal" ? { goal: "Held anew" } : {});
    states.push(body.state);
  }
  expect(states).toEqual(["waiting_human", "queued", "queued", "cancelled", "queued"]);
  expect((await server.get("/status")).body).toMatchObject({
    queue: { state: "paused" },
    worker: { state: "working" },
    counts: { queued: 1 },
  });

  const first = RunPage.parse((await server.get("/runs?q=HELD&limit=2")).body);
  const second = RunPage.parse((await server.get(`/runs?q=HELD&limit=1&before=${first.next_before}`)).body);
  expect([...first.runs, ...second.runs].map(({ cause }) => cause)).toEqual(["release", "goal", "submitted"]);
  expect(second.next_before).toBeNull();
  expect((await server.get("/tasks?q=held&state=queued&state=cancelled")).body.tasks).toEqual([first.runs[0]]);

  await server.post(`/tasks/${task_id}/reject`);
  expect((await server.post("/queue/stop")).body.queue.state).toBe("stopped");
  expect((await server.post("/queue/resume")).body.queue.state).toBe("open");
  expect((await server.get("/ledger/verification")).body).toMatchObject({ intact: true, first_break: null });
});

test("a change is revised by comments on its lines, on the state that was seen", async () => {
  const { run_id } = (await server.post("/tasks", { goal: "The area is doubled", agent: "fixer" })).body;
  await followed(run_id);
  const { state_id, evidence } = (await server.get(`/runs/${run_id}`)).body;
  const [{ path, ran }] = evidence.files;
  expect([path, ran.length]).toEqual([Object.keys(TRIANGLE_FIX)[0], 1]);
  const comments = [{ path, line: ran[0], side: "new", text: "Name the half." }];
  const revise = (if_state) => server.post(`/runs/${run_id}/revise`, { comments, if_state });
  expect([(await revise("stale")).status, (await server.call(`/runs/${run_id}/diff?since=review`)).status]).toEqual([
    409, 409,
  ]);
  const { body } = await revise(state_id);
  expect(body.revision).toEqual({ of_run_id: run_id, by: "the API", text: "", comments });
  await followed(body.run_id);
  expect(await (await server.call(`/runs/${body.run_id}/diff?since=review`)).text()).toBe("");
});

test("a request that is sent again under its id queues nothing, even while the first is under way", async () => {
  await server.post("/queue/pause");
  const request_id = "one";
  const requests = [
    ["/tasks", { goal: "Sent thrice", request_id }],
    ["/tasks", { goal: "Another goal under that id", request_id }],
    ["/proposals", { action: "delete", path: "src/spare.js", symbol: "spare", request_id }],
  ];
  for (const request of requests) {
    const answers = [
      ...(await Promise.all([server.post(...request), server.post(...request)])),
      await server.post(...request),
    ];
    expect(new Set(answers.map(({ body }) => body.run_id ?? body.error))).toEqual(new Set([expect.any(String)]));
  }
  expect((await server.get("/status")).body.counts.queued).toBe(3);
});

test("no event shows a secret that was written into a check", async () => {
  const secret = "invented_Qw82Lk40Zp";
  const { run_id } = await verify({ ...project.options, checks: [`API_TOKEN=${secret} true`] });
  const replies = [
    await followed(run_id),
    await server.get(`/runs/${run_id}/events`),
    await server.get("/ledger?limit=1000"),
  ];
  for (const reply of replies)
    expect(JSON.stringify(reply).match(/API_TOKEN=[^ ]+ true/g)).toContain("API_TOKEN=[redacted] true");
  expect(JSON.stringify(replies)).not.toContain(secret);
});
