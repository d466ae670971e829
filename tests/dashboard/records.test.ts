// The ledger and the comparisons, across outages.
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { comparisonOf, scheduleOf } from "../../src/core/experiment.js";
import { COMPARISONS } from "../../src/library/queries/comparisons.js";
import { openDatabase } from "../../src/store/sqlite/database.js";
import { settled, started } from "../store/facts.js";
import { has } from "../support/needs.js";
import { seed, servedProject, visit } from "./visit.js";

const LONG = "a_name_that_goes_on_without_any_place_at_which_a_line_could_break".repeat(2);

function comparison(id, suite) {
  const design = { tasks: [LONG, "b", "c", "d"], arms: [`${LONG}_one`, "other"], seed: 1, repetitions: 1 };
  const trials = scheduleOf(design).map((slot, index) => ({
    ...slot,
    ...{
      run_id: `run-${index}`,
      verdict: slot.task === "b" ? "FALSIFIED" : "VERIFIED",
      scripted: false,
      hindered: false,
    },
    ...{
      attempts: 1,
      unsafe_claims: Number(slot.task === "b"),
      seconds: 5 + index,
      tokens: 900,
      cost_usd: 0.02,
    },
  }));
  return { id, suite, at: new Date().toISOString(), ...comparisonOf(design, trials) };
}

describe.runIf(has("chromium"))("records", () => {
  const project = servedProject();
  const ui = visit(project, { work: false });
  const { see, region } = ui;
  const shown = () => ui.page.getByLabel("Comparison").locator("option:checked").innerText();

  test("Benchmarks catches up after an outage, and fits long names", async () => {
    await see("Live", ui.page.locator(".connection"));
    await ui.server.stop();
    await ui.go("Benchmarks");
    await ui.button("Try again").waitFor();
    await seed(project, async (store) => {
      for (let number = 1; number <= 21; number++) {
        const own = comparison(`id-${number}`, `Suite ${number} ${LONG}`);
        const results = await store.putBlob(JSON.stringify(own));
        await store.append({ task_id: COMPARISONS, run_id: own.id }, [{ type: "comparison_recorded", results }]);
      }
    });
    await ui.restart();
    await see("Head to head");
    expect(await shown()).toMatch(/^Suite 21 /);
    expect(await region("Attempts per run").locator(".axis small").allInnerTexts()).toEqual([
      "0",
      "0.25",
      "0.5",
      "0.75",
      "1",
    ]);
    await ui.expectUsable();
  });

  test("a link gives an old comparison, or says that there is none", async () => {
    await ui.open("benchmarks?id=id-1");
    await see("Head to head");
    expect(await shown()).toMatch(/^Suite 1 /);
    await ui.open("benchmarks?id=unknown");
    await see("This comparison was not found");
    expect(await region("Head to head").count()).toBe(0);
  });

  test("an entry has its date, and one that was edited during an outage breaks the chain on the open page", async () => {
    const [, altered] = await seed(project, async (store) => {
      const record = (id) =>
        store.begin(id, `run-${id}`, [...started(id, { repository: project.root }), settled("failed")]);
      await record("kept");
      return record("edited");
    });
    await ui.go("Ledger");
    await see("The chain is intact.");
    expect(await ui.page.locator(".chain time").first().innerText()).toMatch(/^\d+ \w+ \d{4}, \d\d:\d\d:\d\d$/);

    await ui.server.stop();
    await ui.page.getByText("The chain is intact.").waitFor({ state: "detached" });
    const database = openDatabase(join(project.env.CBC_HOME, "ledger.db"));
    database.run("UPDATE events SET body = replace(body, 'A goal', 'No goal') WHERE seq = ?", altered.seq);
    database.close();
    await ui.restart();
    await see(`The chain is broken at entry ${altered.seq}.`);
    await ui.expectUsable();

    await ui.link("Certificate").click();
    expect(await ui.page.frameLocator("iframe").locator(".lead").innerText()).toBe(
      "These figures cover every run whose record is intact. Left out, since the record was altered: run-edited.",
    );
  });
});
