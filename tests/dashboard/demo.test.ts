import { readdirSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { scratchFolder, startCli } from "../support/project.js";
import { eventsIn } from "../support/server.js";

test("demo --serve has something for every page, runs what is submitted, and leaves nothing behind", async () => {
  const TMPDIR = scratchFolder();
  const { child, finished } = startCli(["demo", "--serve", "--port", "0", "--json"], {
    env: { ...process.env, TMPDIR },
  });
  onTestFinished(() => void child.kill());
  const printed = new Promise((resolve) => child.stdout.once("data", resolve));
  const { url, link } = JSON.parse(await printed);
  const headers = { authorization: `Bearer ${link.split("#token=")[1]}`, "content-type": "application/json" };
  const ask = async (path, init) => (await fetch(url + path, { headers, ...init })).json();

  expect((await ask("/status")).counts.waiting_human).toBeGreaterThan(0);
  expect((await ask("/runs?cause=remediation")).runs).toHaveLength(1);
  expect((await ask("/benchmarks")).benchmarks).toMatchObject([{ scripted: true }]);
  expect((await ask("/map")).zones.RED).toBeGreaterThan(0);

  const { run_id } = await ask("/tasks", { method: "POST", body: JSON.stringify({ goal: "Fix reserve()" }) });
  await eventsIn(await fetch(`${url}/runs/${run_id}/stream`, { headers }));
  expect(await ask(`/runs/${run_id}`)).toMatchObject({ agent: "scripted", verification: { status: "VERIFIED" } });

  child.kill("SIGINT");
  expect((await finished).code).toBe(0);
  expect(readdirSync(TMPDIR).filter((name) => name.startsWith("cbc-demo"))).toEqual([]);
});
