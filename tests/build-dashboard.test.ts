import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { PACKAGE_ROOT } from "../src/system/installation.js";
import { makeProject, writeFiles } from "./support/project.js";

test("the dashboard is built again where dist/ holds another build than the recorded one", () => {
  const { root, env } = makeProject(
    {
      "package.json": '{ "type": "module" }',
      "package-lock.json": "{}",
      "web/index.html": "<p>current</p>",
      "web/vite.config.js": 'export default { root: "web", logLevel: "silent", build: { outDir: "../dist/web" } };',
    },
    { git: false },
  );
  const script = pathToFileURL(join(PACKAGE_ROOT, "scripts/build-dashboard.js")).href;
  const build = () =>
    execFileSync(process.execPath, ["-e", `import("${script}").then((own) => own.buildDashboard())`], {
      cwd: root,
      env,
    });
  build();
  writeFiles(root, { "dist/web/index.html": "<p>stale</p>" });
  build();
  expect(readFileSync(join(root, "dist/web/index.html"), "utf8")).toContain("current");
});
