// Figures, lists and searches, in a store with more runs than any page holds.
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { decideVerdict } from "../../src/core/verdict/verdict.js";
import { trends } from "../../src/index.js";
import { describeTrends } from "../../src/views/trends.js";
import { settled, spending, started } from "../store/facts.js";
import { has, isThorough } from "../support/needs.js";
import { hasPostgres, startPostgres } from "../support/postgres.js";
import { FIX } from "../support/shell-project.js";
import { DESKTOP, hasFocus, isInView, PATIENT, PHONE, seed, servedProject, visit } from "./visit.js";

const STORES = isThorough && hasPostgres() ? ["SQLite", "Postgres"] : ["SQLite"];
const LONG_GOAL = `Échec du paiement : ${"the till rounds each line of a bill, ".repeat(3)}\n\nIt shows with vouchers.`;

describe.runIf(has("chromium")).each(STORES)("in %s", (kind) => {
  const project = servedProject({ fixer: FIX, slow: "sleep 600" });
  let postgres;
  beforeAll(async () => {
    if (kind === "Postgres") project.env.CBC_STORE = (postgres = await startPostgres()).url;
  });
  afterAll(() => postgres?.stop());
  const ui = visit(project);
  const { see, link, region, press, confirm } = ui;

  const seedTasks = (name, count, factsOf) =>
    seed(project, async (store) => {
      const blob = await store.putBlob("");
      for (let number = 1; number <= count; number++) {
        const opening = started(`${name} ${number}`, { repository: project.root });
        await store.begin(name, `${name}-${number}`.toLowerCase(), factsOf(opening, blob));
      }
    });
  const figure = (name) => link(new RegExp(`^${name}`), region("Figures"));
  const titles = () => ui.page.locator(".rows [data-row]").allInnerTexts();
  const expectTitles = (expected) => expect.poll(titles, PATIENT).toEqual(expected);
  const trendsRow = async () => describeTrends(await trends(project.options), (_, text) => text).split("\n")[1];
  let run;

  test("a cost that nobody reported is not zero, and each figure links to exactly its runs", async () => {
    run = (await ui.server.post("/tasks", { goal: LONG_GOAL })).body;
    await link(/Échec/, region("Needs a person")).waitFor();
    await see("None reported", figure("Cost"));

    const refuted = { ...decideVerdict({}, []), status: "FALSIFIED" };
    await seedTasks("Costly", 2, (opening, blob) => [...opening, spending(0.75, blob), settled("cancelled")]);
    await seedTasks("A claim that the checks refuted, with a title of some length", 1, (opening) => [
      ...opening,
      { type: "verdict_reached", attempt: 1, tree: "t", verification: refuted, unsafe_claim: true },
      settled("failed"),
    ]);
    await see("$1.50", figure("Cost"));
    await see("1 of 2 judged runs", figure("Verified"));
    expect(await trendsRow()).toMatch(/50% +1 .* \$1\.50$/);

    const claim = expect.stringContaining("A claim");
    const behind = {
      Verified: [run.title],
      Cost: ["Costly 2", "Costly 1"],
      "Time per run": [claim, run.title],
      "Unsafe claims": [claim],
    };
    for (const [name, expected] of Object.entries(behind)) {
      await ui.go("Overview");
      await figure(name).click();
      await expectTitles(expected);
    }
    const isCutOff = (element) => element.closest("small").scrollWidth > element.closest("small").clientWidth;
    expect(await ui.page.getByText("1 unsafe claim").evaluate(isCutOff)).toBe(false);
  });

  test("a search finds accents, words apart, a word deep in the goal, and a branch", async () => {
    const { delivery } = (await ui.server.post(`/runs/${run.run_id}/approve`)).body;
    expect(run.task_id).toMatch(/^echec-du-paiement-/);
    await ui.go("Runs");
    for (const words of ["échec", "till paiement", "VOUCHERS", delivery.branch]) {
      await ui.page.getByRole("searchbox").fill("");
      await see("Costly 1");
      await ui.page.getByRole("searchbox").fill(words);
      await expectTitles([run.title]);
    }
  });

  test("a long queue hides neither the running task nor the verdicts, and does not shorten the time per run", async () => {
    await ui.go("Overview");
    await see("2 judged runs", figure("Time per run"));
    const timeIn = (text) => /[\d.]+ s/.exec(text)[0];
    const time = timeIn(await trendsRow());
    await ui.server.post("/tasks", { goal: "A slow task", agent: "slow" });
    await see("Running", region("Under way"));
    await seedTasks("Queued", 36, ([created, { contract }], order) => [
      created,
      { type: "run_queued", cause: "submitted", order, contract },
    ]);

    await link("36 in the queue").waitFor();
    await see("A slow task", region("Under way"));
    await link(/^VERIFIED: Échec/, region("Recent verdicts")).waitFor();
    expect([timeIn(await figure("Time per run").innerText()), timeIn(await trendsRow())]).toEqual([time, time]);
    if (kind === "SQLite") await ui.expectUsable();
    await link("36 in the queue").click();
    await expect.poll(titles, PATIENT).toHaveLength(36);
  });

  // The store has no part in this one.
  if (kind !== "SQLite") return;
  test("a row far down the inbox brings its run into view, with the focus", async () => {
    await seedTasks("Waiting", 59, (opening) => [...opening, settled("waiting_human")]);
    const row = (number) => link(new RegExp(`^Waiting ${number} `), region("Needs a person"));
    const pane = ui.page.getByRole("article", { name: "The run" });
    async function expectOpen(number) {
      const heading = pane.getByRole("heading", { name: `Waiting ${number}`, exact: true });
      await expect.poll(async () => [await isInView(heading), await hasFocus(pane)], PATIENT).toEqual([true, true]);
    }

    await ui.go("Inbox");
    await see("59", region("Needs a person").locator("header"));
    await row(12).click();
    await expectOpen(12);
    await ui.page.keyboard.press("j");
    await ui.page.keyboard.press("Enter");
    await expectOpen(11);
    await press("Reject");
    await confirm("Reject");
    await expect.poll(() => hasFocus(pane), PATIENT).toBe(true);
    await ui.page.keyboard.press(".");
    await expectOpen(10);
    await ui.expectUsable();

    await ui.page.setViewportSize(PHONE);
    await link("All that wait").tap();
    await row(15).tap();
    await expectOpen(15);
    await link("Next: Waiting 14").tap();
    await expectOpen(14);
    await ui.page.setViewportSize(DESKTOP);
  });
});
