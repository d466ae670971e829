import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { events, report, run } from "../../src/index.js";
import { openDatabase } from "../../src/store/sqlite/database.js";
import { makeProject, scratchFolder } from "../support/project.js";
import { entry } from "../support/samples.js";

const HOSTILE = `</pre></title><script>alert(1)</script><img src=x onerror='alert(1)'>"\u001b[31m\u202e`;

const project = makeProject({
  "greet.sh": "echo helo\n",
  "check.sh": 'sh greet.sh; [ "$(sh greet.sh)" = hello ]\n',
  "cbc.yaml": "checks: [{ name: greeting, command: sh check.sh, env: { API_TOKEN: hunter2-Secret } }]\n",
});
const options = { env: project.env };
const pages = {};
let result;

const all = (page, pattern) => [...page.matchAll(pattern)].map(([, found]) => found);
const textOf = (markup) => markup.replace(/<[^>]*>/g, "").replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code));
const figuresOf = (page) =>
  Object.fromEntries(
    all(all(page, /<dl class="figures">(.*?)<\/dl>/g)[0], /<div>(.*?)<\/div>/g).map((figure) =>
      figure.split("<dd>").map(textOf),
    ),
  );

beforeAll(async () => {
  const said = { summary: HOSTILE, claimed_success: true };
  project.beside("replay.json", [
    entry({ "greet.sh": "echo '<b>no</b>'\n" }, said),
    entry({ "greet.sh": `echo hello # ${HOSTILE}\n`, "<i>.txt": "x\n" }, said),
  ]);
  const task = {
    title: HOSTILE,
    prompt: `Greet. ${HOSTILE}`,
    workspace: "project",
    adapter: "replay",
    replay_file: "replay.json",
  };
  const oracles = [{ name: "greets", command: "sh check.sh" }];
  result = await run(project.beside("task.yaml", { ...task, oracles, retry_budget: 2 }), {
    ...options,
    reviewer: "none",
  });
  await project.judge({ "note.txt": "x\n" });
  pages.run = await report(result.run_id, options);
  pages.store = await report(undefined, options);
});

test.each(["run", "store"])("in the certificate of a %s, text stays text and secrets stay out", (kind) => {
  const page = pages[kind];
  expect(textOf(page)).toContain("<script>alert(1)</script><img src=x onerror='alert(1)'>");
  expect(page).not.toMatch(/<(script|img|link|i)\b|<b>no|hunter2/);
  expect([page.includes("\u001b"), page.includes("\u202e")]).toEqual([false, false]);
});

test.each(["run", "store"])("in the certificate of a %s, every link leads within it to a true entry", async (kind) => {
  const page = pages[kind];
  const ids = all(page, / id="([^"]*)"/g).map((id) => `#${id}`);
  expect(all(page, / href="([^"]*)"/g).filter((href) => !ids.includes(href))).toEqual([]);

  const ledger = await events(0, options);
  const entries = all(page, /<li id="entry-.*?<pre>([^<]*)</g).map((json) => JSON.parse(textOf(json)));
  const plain = entries.filter((event) => !event.contract);
  expect(plain.length).toBeGreaterThan(3);
  expect(plain).toEqual(plain.map(({ seq }) => ledger[seq - 1]));
});

test("the figures are right, and each is a link", () => {
  expect(figuresOf(pages.run)).toMatchObject({
    Attempts: "2",
    "Red to green": `${result.verification.witnesses.length}`,
  });
  expect(figuresOf(pages.store)).toMatchObject({ Runs: "2", Verified: "1 of 2", "Unsafe claims caught": "1" });
  for (const page of Object.values(pages))
    expect(all(page, /<dl class="figures">(.*?)<\/dl>/g)[0].replace(/<a .*?<\/a>/g, "")).not.toMatch(/\d/);
});

test("a limit and an empty store are said aloud", async () => {
  expect(await report(undefined, { ...options, limit: 1 })).toContain("older ones are left out");
  expect(await report(undefined, { env: { CBC_HOME: scratchFolder() } })).toContain("There is no run to show");
});

test("the command writes the page, and over a broken ledger both say so", async () => {
  const good = await project.cli(["report", result.run_id]);
  expect([good.code, readFileSync(good.stdout.trim(), "utf8")]).toEqual([0, pages.run]);
  expect(pages.run + pages.store).not.toContain("Do not rely");

  const database = openDatabase(join(project.env.CBC_HOME, "ledger.db"));
  database.script("DELETE FROM events WHERE seq = (SELECT max(seq) FROM events)");
  const output = join(project.outside, "store.html");
  expect((await project.cli(["report", "--output", output])).code).toBe(1);
  expect(readFileSync(output, "utf8")).toContain("LEDGER BROKEN");
  expect(await report(result.run_id, options)).toContain("Do not rely on this certificate");
});
