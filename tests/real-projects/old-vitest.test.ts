// Needs the network, for npm.
import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { testBed } from "../support/runners.js";

test("Vitest 1 stops at a likely failure", async () => {
  const bed = await testBed({
    ".gitignore": "node_modules\n",
    "package.json": JSON.stringify({ type: "module", devDependencies: { vite: "5.4.19", vitest: "1.6.1" } }),
    "cart.test.js": `import { describe, expect, test } from "vitest";
describe("cart", () => void test("adds", () => expect(1 + 1).toBe(3)));
`,
  });
  execFileSync("npm", ["install", "--no-audit", "--no-package-lock"], { cwd: bed.root, env: bed.env });
  const stopsAt = [{ file: "cart.test.js", titles: ["cart", "adds"] }];
  const run = await bed.run({}, { command: "vitest run", runner: "vitest", stopsAt });
  expect([run.stoppedEarly, run.states]).toEqual([true, { "cart.test.js::cart::adds": "failed" }]);
});
