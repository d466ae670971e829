import axe from "axe-core";
import { chromium } from "playwright-core";
import { findProgram } from "../../src/system/process/process.js";

/** The system's own Chromium, kept from calling home. */
export function launchBrowser() {
  return chromium.launch({
    executablePath: findProgram("chromium", process.env.PATH),
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
    ],
  });
}

/** A page, and what it did that no page of ours should: throw, break its own policy, or ask another server. */
export async function openPage(browser, origin, more = {}) {
  const page = await browser.newPage({ viewport: { width: 1360, height: 900 }, reducedMotion: "reduce", ...more });
  const faults = [];
  page.setDefaultTimeout(60_000);
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => faults.push(`a script showed "${dialog.message()}"`));
  page.on("console", (message) => message.text().includes("Content Security Policy") && faults.push(message.text()));
  page.on("request", (request) => {
    if (!request.url().startsWith("data:") && new URL(request.url()).origin !== origin) faults.push(request.url());
  });
  return { page, faults };
}

/** What axe finds that is serious or critical, in either theme. */
export async function barriersIn(page) {
  await page.locator(".loading").first().waitFor({ state: "detached" });
  await page.evaluate(axe.source);
  const barriers = [];
  // A theme changes only colours.
  for (const [colorScheme, only] of [
    ["dark", { runOnly: ["color-contrast"] }],
    ["light", {}],
  ]) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate(
      (options) => window.axe.run({ iframes: false, resultTypes: ["violations"], ...options }),
      only,
    );
    const grave = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    barriers.push(...grave.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`)));
  }
  return barriers;
}
