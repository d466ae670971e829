import { expect, onTestFinished, test } from "vitest";
import { addToken } from "../../src/index.js";
import { barriersIn, launchBrowser, openPage } from "../support/browser.js";
import { has } from "../support/needs.js";
import { startServer } from "../support/server.js";
import { FIX, shellProject } from "../support/shell-project.js";

test.runIf(has("chromium"))("the dashboard names who is signed in, and offers what their role allows", async () => {
  const project = shellProject({ reviewer: "none" });
  const { run_id } = await project.submit(FIX);
  const [server, browser] = await Promise.all([
    startServer(project, { work: false }),
    launchBrowser(),
    project.drain(),
  ]);
  onTestFinished(() => Promise.all([browser.close(), server.stop()]));
  const { page, faults } = await openPage(browser, server.url);
  const button = (name, within = page) => within.getByRole("button", { name: new RegExp(`^${name}`) });

  async function offeredTo(name, role) {
    const { token } = await addToken(name, role, project.options);
    await page.goto(`${server.url}/ui/runs/${run_id}#token=${token}`);
    await page.getByTitle(`Signed in as ${name}`).waitFor();
    await page.getByRole("region", { name: "Verdict", exact: true }).waitFor();
    return [await button("New task").count(), await button("Approve").count()];
  }
  expect(await offeredTo("reader", "viewer")).toEqual([0, 0]);
  expect(await offeredTo("writer", "submitter")).toEqual([1, 0]);
  expect(await offeredTo("owner", "approver")).toEqual([1, 1]);
  expect(await barriersIn(page)).toEqual([]);

  await button("Approve").click();
  await button("Approve", page.getByRole("dialog")).click();
  await page.getByText("Approved by owner (token).").waitFor();
  expect(faults).toEqual([]);
});
