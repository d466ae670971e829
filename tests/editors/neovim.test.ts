import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { makeProject } from "../support/project.js";
import { SHAPES, SQUARE_BROKEN } from "../support/samples.js";
import { CBC, has } from "./programs.js";

test.runIf(has("nvim"))("Neovim verifies, and shows a finding on its line", async () => {
  const { root, env, write } = makeProject(SHAPES);
  write(SQUARE_BROKEN);
  const args = ["--headless", "--clean", "-l", join(import.meta.dirname, "neovim.lua")];
  const { stdout } = await promisify(execFile)("nvim", args, { cwd: root, env: { ...env, CBC } });
  expect(JSON.parse(stdout)).toMatchObject([
    { source: "cbc", code: "regression", severity: 1, lnum: 5, message: expect.stringContaining("square") },
  ]);
});
