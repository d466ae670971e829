import { expect, onTestFinished, test } from "vitest";
import { solve } from "../../src/index.js";
import { barriersIn, launchBrowser, openPage } from "../support/browser.js";
import { startServer, TOKEN } from "../support/server.js";
import { FIX, MISS, shellProject } from "../support/shell-project.js";

test("a failing challenge test stands beside its dispute, on the attempt that waits, and approval can keep the others", async () => {
  const project = shellProject({ budget: { attempts: 2 } });
  const { run_id } = await solve("add.sh must add", {
    ...project.crew(`if [ $CBC_ATTEMPT = 1 ]; then ${FIX}; else ${MISS}; echo 'CBC_DISPUTE: <b>1 + 1</b> is 2'; fi`),
    reviewer: "none",
    challengerCommand: `echo '[ "$(sh add.sh 1 1)" = 11 ]' > tests/challenge_a.sh; echo '[ "$(sh add.sh 4 0)" = 4 ]' > tests/challenge_b.sh`,
  });
  const server = await startServer(project, { env: { ...project.env, CBC_API_TOKEN: TOKEN } });
  onTestFinished(server.stop);
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const { page, faults } = await openPage(browser, server.url);
  await page.goto(`${server.url}/ui/runs/${run_id}#token=${TOKEN}`);

  const card = page.getByRole("region", { name: "The challenge" });
  expect(await card.innerText()).toMatch(/passes 1 of 2[^]*add.sh 1 1[^]*disputes it: <b>1 \+ 1<\/b> is 2/);
  expect(await page.getByRole("region", { name: "Verdict" }).innerText()).toMatch(/VERIFIED\s+Attempt 1\n/);
  expect(await barriersIn(page)).toEqual([]);

  await page.getByRole("button", { name: "Approve" }).click();
  await page.getByLabel("Add the 1 challenge test").check();
  await page.getByRole("dialog").getByRole("button", { name: "Approve" }).click();
  await page.getByText("Delivered on").waitFor();
  expect((await server.get(`/runs/${run_id}`)).body.changed_files).toEqual(["add.sh", "tests/challenge_b.sh"]);
  expect(faults).toEqual([]);
});
