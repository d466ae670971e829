// Signing in, and typing into dialogs. No task runs here.
import { describe, expect, test } from "vitest";
import { has } from "../support/needs.js";
import { TOKEN } from "../support/server.js";
import { servedProject, visit } from "./visit.js";

describe.runIf(has("chromium"))("forms", () => {
  const ui = visit(servedProject(), { work: false });
  const { see, press, confirm, dialog, button } = ui;
  const goal = () => ui.page.getByRole("textbox", { name: /goal/i });
  const tasksWith = async (words) => (await ui.server.get(`/tasks?q=${words}`)).body.tasks;
  async function draft(text) {
    await ui.page.getByRole("button", { name: /^New task/ }).click();
    await goal().fill(text);
  }
  async function signIn(text) {
    await ui.page.getByLabel("Token").fill(text);
    await press("Open the dashboard");
  }

  test("the whole printed link signs in, and an empty page has a next step", async () => {
    await press("Forget the token");
    await signIn(` ${ui.server.url}/ui/#token=${TOKEN} `);
    for (const [section, sign] of [
      ["Ledger", "The ledger is empty"],
      ["Inbox", "Nothing is waiting for you"],
    ]) {
      await ui.go(section);
      await see(sign);
      await press("Submit a task");
      await see("This server does not work the queue.", dialog());
      expect(await dialog().innerText()).not.toMatch(/--\w/);
      await press("Cancel");
    }
  });

  test("a task that is submitted again after a lost answer, or with two clicks, is one task", async () => {
    await ui.page.route("**/tasks", (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await draft("The answer gets lost");
    await press("Submit");
    await see("The server does not answer.", dialog());
    await ui.page.reload();
    await ui.page.getByRole("button", { name: /^New task/ }).click();
    await confirm("Submit");
    await ui.page.getByRole("heading", { name: "The answer gets lost" }).waitFor();
    expect(await tasksWith("lost")).toHaveLength(1);

    await draft("Clicked twice");
    await button("Submit").evaluate((element) => (element.click(), element.click()));
    await dialog().waitFor({ state: "detached" });
    expect(await tasksWith("twice")).toHaveLength(1);

    await draft("Clicked twice");
    const sent = ui.page.waitForRequest("**/tasks");
    await confirm("Submit");
    // Nobody chose one, so the goal is not held to be a fix.
    expect((await sent).postDataJSON()).not.toHaveProperty("intent");
    expect(await tasksWith("twice")).toHaveLength(2);
  });

  test("nothing cancels a request that is under way, and Escape keeps the draft", async () => {
    await draft("A long thought");
    await ui.page.keyboard.press("Escape");
    await dialog().waitFor({ state: "detached" });
    await ui.page.keyboard.press("n");
    expect(await goal().inputValue()).toBe("A long thought");

    const held = new Promise((resolve) => void ui.page.route("**/tasks", resolve, { times: 1 }));
    await press("Submit");
    const route = await held;
    await dialog().locator(".spin").waitFor();
    expect([await button("Cancel").isDisabled(), await button("Close").isDisabled()]).toEqual([true, true]);
    for (const _ of [1, 2]) {
      await ui.page.keyboard.press("Escape");
      await dialog().waitFor();
    }
    await route.continue();
    await ui.page.getByRole("heading", { name: "A long thought", level: 1 }).waitFor();
  });

  test("blank text and a mistyped address bring no schema error", async () => {
    await draft("   ");
    await press("Submit");
    expect(await goal().evaluate(({ validity }) => validity.valueMissing)).toBe(true);
    await press("Cancel");
    for (const path of [
      "runs?verdict=maybe&state=odd&figure=judged&since=2030-13-45",
      "?days=9999",
      "inbox?before=x",
    ]) {
      await ui.open(path);
      await ui.page.locator(".card").first().waitFor();
      await ui.page.locator(".loading").first().waitFor({ state: "detached" });
      expect(await ui.page.locator("main").innerText()).not.toMatch(/not valid|expected|openapi/i);
    }
  });

  test("an edit of a goal leaves its direction marks as they are, and the old run keeps the reason", async () => {
    const text = "Réparer שלום\u200f: Größe";
    const { body } = await ui.server.post("/tasks", { goal: text });
    expect(body.task_id).toMatch(/^reparer-.*groesse-/);
    await ui.open(`runs/${body.run_id}`);
    await press("Change goal");
    await goal().press("Control+End");
    await goal().pressSequentially(" too");
    await ui.page.getByLabel("Reason").fill("It was half the job");
    await confirm("Change goal");
    expect((await ui.server.get(`/tasks/${body.task_id}`)).body.goal).toBe(`${text} too`);
    await ui.page.goBack();
    await see("It was half the job");
  });

  test("nothing of the last person's is shown after a sign-out, even while the server is away", async () => {
    await ui.go("Overview");
    await see("A long thought");
    await draft("A private draft");
    await press("Cancel");
    await press("Forget the token");
    await ui.server.stop();
    await signIn("nonsense");
    await see("The server does not answer.", ui.region("Figures"));
    expect(await ui.page.locator("body").innerText()).not.toMatch(/long thought|in the queue|judged run|Inbox\s+\d/);
    expect(await ui.page.evaluate(() => JSON.stringify(localStorage))).not.toContain("private");
  });
});
