// The packaged extension, in a real VS Code, driven as a person would.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { PACKAGE_ROOT } from "../../src/system/installation.js";
import { runProcess } from "../../src/system/process/process.js";
import { launchBrowser } from "../support/browser.js";
import { makeProject } from "../support/project.js";
import { SHAPES, SQUARE_BROKEN } from "../support/samples.js";
import { CBC, has } from "./programs.js";

describe.runIf(has("code-server") && has("chromium"))("VS Code", () => {
  const project = makeProject(SHAPES);
  const leaving = new AbortController();
  let server;
  let browser;
  let page;

  const row = (name) => page.getByRole("treeitem", { name }).first();
  const screenshot = (name) => page.screenshot({ path: join(PACKAGE_ROOT, `.tools/screenshots/${name}.png`) });
  const badges = () =>
    page.$$eval(".glyph-margin-widgets > *", (glyphs) =>
      glyphs.flatMap((glyph) => /icons(?:\/|%2F)(\w+)\.svg/.exec(getComputedStyle(glyph).backgroundImage)?.[1] ?? []),
    );
  const badgesBecome = (...looks) => expect.poll(badges, { timeout: 60_000 }).toEqual(looks);

  async function choose(text) {
    await page.keyboard.press("F1");
    await page.locator(".quick-input-box input").fill(text);
    await page
      .locator(".quick-input-list .monaco-list-row", { hasText: text.replace(">", "") })
      .first()
      .click();
  }

  beforeAll(async () => {
    project.write(SQUARE_BROKEN);
    const command = "grep -q 'Multiply them' && perl -pi -e 's/side \\+ side/side ** 2/' src/shapes.js";
    project.beside("editor/Machine/settings.json", {
      "cbc.path": CBC,
      "cbc.config": project.beside("config.yaml", {
        agent: "own",
        agents: { own: { program: "command", command } },
        reviewer: "none",
      }),
    });
    project.beside("editor/User/settings.json", {
      "chat.disableAIFeatures": true,
      "extensions.autoCheckUpdates": false,
      "extensions.autoUpdate": false,
      "git.enabled": false,
      // Otherwise a TypeScript server starts, and takes most of the time.
      "files.associations": { "*.js": "plaintext" },
      "workbench.secondarySideBar.defaultVisibility": "hidden",
      "workbench.startupEditor": "none",
    });
    // With no gallery, it asks nothing of any other host.
    const env = { ...project.env, EXTENSIONS_GALLERY: "{}" };
    const folders = ["--user-data-dir", "../editor", "--extensions-dir", "../extensions"].map((word) =>
      word.startsWith("-") ? word : join(project.root, word),
    );
    const vsix = join(PACKAGE_ROOT, "editors/vscode/cbc.vsix");
    execFileSync("code-server", [...folders, "--install-extension", vsix], { env, stdio: "pipe" });

    const url = await new Promise<string>((found, failed) => {
      const off = ["telemetry", "update-check", "workspace-trust"].map((feature) => `--disable-${feature}`);
      server = runProcess({
        argv: ["code-server", ...folders, ...off, "--auth", "none", "--bind-addr", "127.0.0.1:0"],
        cwd: project.root,
        env,
        timeoutMs: 600_000,
        signal: leaving.signal,
        onLine: (line) => line.match(/http:\/\/127\.0\.0\.1:\d+/)?.forEach(found),
      }).then(({ output }) => failed(new Error(output)));
    });
    browser = await launchBrowser();
    page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
    await page.route(
      (address) => address.hostname !== "127.0.0.1",
      (route) => route.abort(),
    );
    page.setDefaultTimeout(90_000);
    await page.goto(`${url}/?folder=${encodeURIComponent(project.root)}`);
    await row("src").click();
    await row("shapes.js").dblclick();
    await page.getByRole("tab", { name: /^CBC/ }).waitFor();
  });

  afterAll(async () => {
    if (page) await screenshot("last");
    await browser?.close();
    leaving.abort();
    await server;
  });

  test("verifies, and shows the tree, the badge and the problem", async () => {
    await choose(">CBC: Verify My Change");
    for (const name of [/^Attempt 1, FALSIFIED/, /, failed, 1 failed/, /^FALSIFIED/, /^regression/])
      await row(name).waitFor();
    await badgesBecome("falsified");
    await page.locator(".codelens-decoration", { hasText: /FALSIFIED.*YELLOW zone/ }).waitFor();
    await expect.poll(() => page.getByRole("button", { name: /Errors: 1/ }).count(), { timeout: 60_000 }).toBe(1);
    await screenshot("vscode-falsified");
  });

  test("has an agent solve a selection, applies its change, and opens the diff", async () => {
    await page.locator(".view-line", { hasText: "side + side" }).click({ clickCount: 3 });
    await page.keyboard.press("Control+Alt+V");
    await page.locator(".quick-input-box input").fill("Multiply them.");
    await page.keyboard.press("Enter");
    await row(/^Multiply them., VERIFIED/).waitFor();
    await badgesBecome("stale");

    await row(/^Multiply them./).hover();
    await row(/^Multiply them./)
      .getByRole("button", { name: "Apply Change" })
      .click();
    await page.locator(".view-line", { hasText: /side\s\*\*\s2/ }).waitFor();
    await page.locator(".codelens-decoration", { hasText: /^VERIFIED: / }).waitFor();
    await badgesBecome("verified");
    expect(project.read("src/shapes.js")).toContain("side ** 2");
    await screenshot("vscode-verified");
    expect(await page.locator(".notification-toast .codicon-error").count()).toBe(0);

    await choose(">CBC: Open Diff");
    await page.locator(".view-line", { hasText: /^\+\s+return\sside\s\*\*\s2/ }).waitFor();
  });
});
