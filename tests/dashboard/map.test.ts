// Measuring, and proposing from the map.
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { addToken } from "../../src/index.js";
import { has } from "../support/needs.js";
import { processesWith, scratchFolder, writeFiles } from "../support/project.js";
import { staffedProject } from "../support/server.js";
import { until } from "../support/shell-project.js";
import { PATIENT, visit } from "./visit.js";

describe.runIf(has("chromium"))("the map", () => {
  const signals = scratchFolder();
  const [hang, hanging] = [join(signals, "hang"), join(signals, "hanging")];
  const project = staffedProject(
    { unused: { files: {} } },
    {
      "package.json": '{ "type": "module", "scripts": { "test": "node --test" } }\n',
      "src/twice.js": "export function twice(n) {\n  return n + n;\n}\n\nfunction spare() {\n  return 1;\n}\n",
      "src/add.go": "package src\n\nfunc Add(a, b int) int { return a + b }\n",
      "test/twice.test.js": `import assert from "node:assert";
import { execSync } from "node:child_process";
import { test } from "node:test";
import { twice } from "../src/twice.js";
execSync("if [ -e ${hang} ]; then touch ${hanging}; sleep 600; fi");
test("twice", () => assert.equal(twice(4), 8));
`,
    },
  );
  const ui = visit(project);
  const { see, press, confirm, button } = ui;

  test("a file in another language gets a plain note, under its own path", async () => {
    await ui.open("map?file=src/add.go");
    await see("A change can be proposed only in Python");
    expect(await ui.page.getByRole("alert").count()).toBe(0);
  });

  test("a stop ends the measuring, and a proposal waits for the queue under its author's name", async () => {
    const { token } = await addToken("owner", "approver", project.options);
    await ui.open(`map?file=src/twice.js#token=${token}`);
    writeFiles(signals, { hang: "" });
    await press("Measure coverage");
    await until(() => existsSync(hanging));
    await ui.server.post("/queue/stop");
    await see("The measuring was stopped by the API.");
    await expect.poll(() => processesWith(hanging), PATIENT).toEqual([]);
    rmSync(hang);
    await press("Measure coverage");
    await see("Everything was stopped by the API.");

    await press("Delete spare");
    await see("The queue is stopped.", ui.dialog());
    await confirm("Propose");
    await see("Queued", ui.page.locator(".byline"));
    const at = new URL(ui.page.url()).pathname.replace("/ui", "");
    expect((await ui.server.get(`${at}/events`)).body.events).toMatchObject([
      { type: "task_created", by: "owner (token)" },
      { type: "run_queued" },
    ]);

    await press("Resume queue");
    await confirm("Resume queue");
    await see("VERIFIED", ui.region("Verdict"));
    await see("function spare() {", ui.region("src/twice.js").locator(".removed"));
    await see(/Needs a person|Completed/, ui.page.locator(".byline"));
    expect(await button("Change goal").count()).toBe(0);
  });

  test("a measuring brings the functions that were added since", async () => {
    await ui.open("map?file=src/twice.js");
    await button("Delete spare").waitFor();
    project.write({
      "src/twice.js": `${project.read("src/twice.js")}\nexport function thrice(n) {\n  return 3 * n;\n}\n`,
    });
    await press("Measure coverage");
    await button("Delete thrice").waitFor();
    expect(await ui.page.locator(".symbols code").allInnerTexts()).toEqual(["twice", "spare", "thrice"]);
  });
});
