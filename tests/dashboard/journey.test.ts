// One person's day, in order: each test starts from the store that the one before it left.
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { compare } from "../../src/index.js";
import { openDatabase } from "../../src/store/sqlite/database.js";
import { barriersIn, launchBrowser, openPage } from "../support/browser.js";
import { has } from "../support/needs.js";
import { scratchFolder, writeFiles } from "../support/project.js";
import { entry, SHAPES, SQUARE_BROKEN, TRIANGLE_FIX, TRIANGLE_TEST } from "../support/samples.js";
import { staffedProject, startServer, TOKEN } from "../support/server.js";

const MARKUP = '<img src=x onerror="alert(1)">';

describe.runIf(has("chromium"))("the dashboard", () => {
  const signals = scratchFolder();
  const project = staffedProject(
    {
      fixer: {
        files: { ...TRIANGLE_FIX, ...TRIANGLE_TEST },
        first: `until [ -e '${signals}/go' ]; do sleep 0.1; done`,
      },
      vandal: {
        files: {
          ...SQUARE_BROKEN,
          "test/more.test.js": `import { test } from "node:test";\n// \u202e${MARKUP}\ntest('${MARKUP}', () => { throw new Error("no"); });\n`,
        },
        first: `printf '\\033[31m%s\\033[0m\\n' '${MARKUP}'`,
      },
    },
    {
      ...SHAPES,
      "test/twice.test.js":
        'import assert from "node:assert";\nimport { test } from "node:test";\nimport { twice } from "../src/twice.js";\ntest("twice", () => assert.equal(twice(4), 8));\n',
      "src/twice.js": "export function twice(n) {\n  return n + n;\n}\n\nfunction spare() {\n  return 1;\n}\n",
    },
  );
  let [server, browser, page, faults] = [];

  const see = (text, within = page) => within.getByText(text).first().waitFor();
  const press = (name, within = page) => within.getByRole("button", { name, exact: true }).click();
  const go = (name) => page.getByRole("navigation", { name: "Sections" }).getByRole("link", { name }).click();
  const dialog = () => page.getByRole("dialog");
  const verdict = () => page.getByRole("region", { name: "Verdict", exact: true });
  async function confirm(name) {
    await press(name, dialog());
    await dialog().waitFor({ state: "detached" });
  }
  async function submit(goal, agent) {
    await page.keyboard.press("n");
    await page.getByLabel("Goal").fill(goal);
    await dialog().getByLabel("Agent").selectOption(agent);
    await confirm("Submit");
  }

  beforeAll(async () => {
    [server, browser] = await Promise.all([startServer(project), launchBrowser()]);
    ({ page, faults } = await openPage(browser, server.url));
  });
  afterEach(() => expect(faults.splice(0)).toEqual([]));
  afterAll(() => Promise.all([browser?.close(), server?.stop()]));

  test("asks for the token, takes it from a link, and is empty at first", async () => {
    await page.goto(server.url);
    await page.getByLabel("Token").fill("wrong");
    await page.keyboard.press("Enter");
    await see("The server refused that token.");
    expect(await barriersIn(page)).toEqual([]);

    await page.goto(`${server.link}#token=${TOKEN}`);
    await see("Nothing is waiting for you");
    await see("Nothing has been judged yet");
    expect(page.url()).toBe(server.link);
  });

  test("follows a run live from submit to verdict, and approves it in the inbox", async () => {
    await submit("triangle() is twice too large", "fixer");
    await page.getByRole("link", { name: /fixer writes the change running/ }).waitFor();
    expect(await verdict().count()).toBe(0);
    writeFiles(signals, { go: "" });
    await see("VERIFIED", verdict());
    await see("return (base * height) / 2;");
    await page.getByRole("link", { name: "Prompt" }).click();
    await see("triangle() is twice too large", page.getByRole("region", { name: "fixer, writes the change" }));

    await go("Inbox");
    await press("Approve");
    await page.getByLabel("Your name").fill("on call");
    expect(await barriersIn(page)).toEqual([]);
    const sent = page.waitForRequest(/approve$/);
    await confirm("Approve");
    await see("Approved by on call (API).");
    await see("Nothing is waiting for you");
    const branch = project.git("for-each-ref", "--format=%(refname:short)", "refs/heads/cbc");
    expect((await sent).postDataJSON().tree).toBe(project.git("rev-parse", `${branch}^{tree}`));
  });

  test("pins findings to the diff, and shows an agent's words as text", async () => {
    await submit(`Tidy ${MARKUP}`, "vandal");
    await see("Failed", page.locator(".byline"));
    await see("FALSIFIED", verdict());
    expect(await page.getByRole("heading", { level: 1 }).textContent()).toBe(`Tidy ${MARKUP}`);
    const file = page.getByRole("region", { name: "test/more.test.js" });
    await see(`// ⟨U+202E⟩${MARKUP}`, file);
    expect(await file.locator("tr:has(.remark)").locator("xpath=preceding-sibling::tr[1]").textContent()).toContain(
      "throw new Error",
    );
    expect(await barriersIn(page)).toEqual([]);

    await page.getByRole("link", { name: /vandal writes the change/ }).click();
    expect((await page.getByRole("region", { name: "vandal, writes the change" }).textContent()).trim()).toBe(MARKUP);
    expect(await page.locator("main img").count()).toBe(0);
  });

  test("pauses the queue, changes a goal, rejects, and resumes", async () => {
    await go("Overview");
    await press("Pause queue");
    await confirm("Pause queue");
    await see("The queue is paused.");

    await page.keyboard.type("gr");
    await page.getByLabel("Verdict").selectOption("FALSIFIED");
    await page.getByRole("link", { name: /triangle/ }).waitFor({ state: "detached" });
    await page.getByRole("link", { name: /Tidy/ }).click();
    await press("Change goal");
    await page.getByLabel("New goal").fill("Leave square() alone");
    await confirm("Change goal");
    await page.getByRole("heading", { name: "Leave square() alone" }).waitFor();
    await press("Reject");
    await confirm("Reject");
    await see("Rejected by on call (API).");

    await press("Resume queue");
    await confirm("Resume queue");
    expect((await server.get("/status")).body).toMatchObject({ queue: { state: "open" }, counts: { cancelled: 1 } });
  });

  test("proposes a change from a file's symbols, and keeps what was typed when it is refused", async () => {
    await go("Map");
    await page.getByRole("link", { name: "src/twice.js" }).click();
    await press("Refactor twice");
    expect(await page.getByLabel("New code").inputValue()).toContain("return n + n;");
    await page.getByLabel("New code").fill("export function double(n) {\n  return n * 2;\n}");
    await press("Propose", dialog());
    await see("The new code does not define twice.");
    expect(await page.getByLabel("New code").inputValue()).toContain("double");
    await page.keyboard.press("Escape");

    await press("Delete spare");
    await confirm("Propose");
    await page.getByRole("heading", { name: "Delete spare in src/twice.js" }).waitFor();
    await see("VERIFIED", verdict());
    await see(/Needs a person|Completed/, page.locator(".byline"));
  });

  test("survives a restart of the server, catches up, and says when nothing works the queue", async () => {
    await go("Overview");
    await see("Live", page.locator(".connection"));
    await server.stop();
    await see("What you see may be out of date.");
    await page.getByRole("link", { name: "VERIFIED: Delete spare in src/twice.js" }).waitFor();

    const meanwhile = await startServer(project, { work: false });
    await meanwhile.post("/tasks", { goal: "Sent while the page was away" });
    await meanwhile.stop();
    server = await startServer(project, { port: server.port, work: false });
    await see("1 in the queue", page.getByRole("region", { name: "Under way" }));
    await see("This server does not work the queue.");

    const { head } = (await server.get("/status")).body;
    await page.locator(`.tail a[href$="seq=${head}"]`).waitFor();
    const shown = await page
      .locator(".tail a")
      .evaluateAll((links) => links.map(({ search }) => Number(search.slice(5))));
    expect(shown).toEqual(Array.from({ length: 40 }, (_, index) => head - index));
  });

  test("has no barrier on any page, and none is wider than a phone", async () => {
    const folder = scratchFolder();
    const task = {
      prompt: "Say yes",
      workspace: project.root,
      oracles: ["grep -q yes answer"],
      adapter: "replay",
      replay_file: "replay.json",
    };
    writeFiles(folder, {
      "suite.yaml": "tasks: [task.yaml]\n",
      "task.yaml": JSON.stringify(task),
      "replay.json": JSON.stringify([entry({ answer: "maybe\n" }), entry({ answer: "yes\n" })]),
    });
    const [{ run_id }] = (await compare(join(folder, "suite.yaml"), project.options)).trials;

    const pages = {
      "": "Unsafe claims caught",
      [`inbox?run=${run_id}`]: "Timeline",
      runs: "Leave square() alone",
      [`runs/${run_id}?tab=events`]: "verdict reached",
      "map?file=src/twice.js": "looks unused",
      "ledger?seq=2": "The chain is intact.",
      benchmarks: "Head to head",
      [`runs/${run_id}/certificate`]: "Download",
    };
    for (const [path, sign] of Object.entries(pages)) {
      await page.goto(server.link + path);
      await see(sign);
      const barriers = await barriersIn(page);
      await page.setViewportSize({ width: 375, height: 800 });
      await expect
        .poll(() => page.evaluate(() => document.documentElement.scrollWidth), { message: path, timeout: 10_000 })
        .toBe(375);
      await page.setViewportSize({ width: 1360, height: 900 });
      expect({ path, barriers }).toEqual({ path, barriers: [] });
    }
    const certificate = page.frameLocator("iframe");
    await see("Say yes", certificate.locator("body"));
    await certificate.locator('a[href^="#"]').first().click();
    await certificate.locator(":target").waitFor();
  });

  test("shows a broken chain, and the entry at which it breaks", async () => {
    await go("Ledger");
    await see("The chain is intact.");
    const database = openDatabase(join(project.env.CBC_HOME, "ledger.db"));
    const [{ seq }] = database.all("SELECT seq FROM events WHERE body ->> 'type' = 'approval_granted'");
    database.run("UPDATE events SET body = replace(body, 'on call', 'off duty') WHERE seq = ?", seq);
    database.run("UPDATE events SET body = 'rubbish' WHERE seq = ?", seq + 1);
    database.close();

    await press("Verify again");
    await see(`The chain is broken at entry ${seq}.`);
    await page.getByRole("link", { name: "Show the entry" }).click();
    await see("off duty", page.getByRole("region", { name: `Entry ${seq}`, exact: true }));
    expect(await page.locator(".chain summary", { hasText: "BROKEN" }).textContent()).toContain("approval granted");
    await see("unreadable");
    await page.getByRole("link", { name: "Open its run" }).click();
    await see(`was altered at event ${seq}`);
  });
});
