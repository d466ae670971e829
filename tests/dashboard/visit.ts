// One server and one page for all the tests of a file, and what a person does on that page.
import { afterAll, afterEach, beforeAll, expect } from "vitest";
import { withSession } from "../../src/library/session/session.js";
import { barriersIn, launchBrowser, openPage } from "../support/browser.js";
import { startServer, TOKEN } from "../support/server.js";
import { CHECK, FIX, shellProject } from "../support/shell-project.js";

export const DESKTOP = { width: 1280, height: 800 };
export const PHONE = { width: 375, height: 720 };

/** The shell project, with agents that a request may name. Each is a script, and the first is the default. */
export function servedProject(scripts = { fixer: FIX }, files = {}) {
  const agents = Object.entries(scripts).map(([name, command]) => [name, { program: "command", command }]);
  const project = shellProject(
    { agent: agents[0][0], agents: Object.fromEntries(agents), reviewer: "none", isolation: "off" },
    { "cbc.yaml": `checks: ${CHECK}\n`, ...files },
  );
  project.env.CBC_API_TOKEN = TOKEN;
  return project;
}

/** Gives `record` the store, to write the events of runs that need not have happened. */
export const seed = (project, record) => withSession(project.options, ({ store }) => record(store));

export function visit(project, serverOptions = {}) {
  let [browser, faults] = [];
  const own = {
    server: null,
    page: null,
    open: (path) => own.page.goto(`${own.server.url}/ui/${path}`),
    see: (text, within = own.page) => within.getByText(text).first().waitFor(),
    button: (name, within = own.page) => within.getByRole("button", { name, exact: true }),
    press: (name, within) => own.button(name, within).click(),
    link: (name, within = own.page) => within.getByRole("link", { name }),
    region: (name) => own.page.getByRole("region", { name, exact: true }),
    go: (name) => own.link(name, own.page.getByRole("navigation", { name: "Sections" })).click(),
    dialog: () => own.page.getByRole("dialog"),
    async confirm(name) {
      await own.press(name, own.dialog());
      await own.dialog().waitFor({ state: "detached" });
    },

    /** Starts the server again where it was. */
    async restart(more) {
      await own.server.stop();
      own.server = await startServer(project, { ...serverOptions, port: own.server.port, ...more });
    },

    /** Nothing is wider than a phone, and axe finds no barrier in either theme. */
    async expectUsable() {
      const { page } = own;
      expect(await barriersIn(page)).toEqual([]);
      for (const size of [PHONE, DESKTOP]) {
        await page.setViewportSize(size);
        await expect.poll(() => page.evaluate(() => document.documentElement.scrollWidth), PATIENT).toBe(size.width);
      }
    },
  };

  beforeAll(async () => {
    [own.server, browser] = await Promise.all([startServer(project, serverOptions), launchBrowser()]);
    ({ page: own.page, faults } = await openPage(browser, own.server.url, { viewport: DESKTOP, hasTouch: true }));
    await own.open(`#token=${TOKEN}`);
  });
  afterEach(() => expect(faults.splice(0)).toEqual([]));
  afterAll(() => Promise.all([browser?.close(), own.server?.stop()]));
  return own;
}

/** For `expect.poll`, on a busy machine. */
export const PATIENT = { timeout: 30_000 };

export const isInView = (locator) =>
  locator.evaluate((element) => {
    const { top, bottom } = element.getBoundingClientRect();
    return top >= 0 && bottom > 0 && top < innerHeight;
  });

export const hasFocus = (locator) => locator.evaluate((element) => element === document.activeElement);
