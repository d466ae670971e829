// Needs the network, for uv.
import { execFileSync } from "node:child_process";
import { chmodSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { namesInFolder } from "../../src/system/files.js";
import { PACKAGE_ROOT } from "../../src/system/installation.js";
import { has, ISOLATIONS, isThorough } from "../support/needs.js";
import { makeProject, outcome, processesWith } from "../support/project.js";
import { SHOP } from "./shop.js";

// Debian keeps the server's programs off PATH.
const POSTGRESQL = "/usr/lib/postgresql";
process.env.PATH = [
  join(PACKAGE_ROOT, ".tools/runners/node_modules/.bin"),
  process.env.PATH,
  ...namesInFolder(POSTGRESQL).map((version) => join(POSTGRESQL, version, "bin")),
].join(delimiter);

const QUERY_FIX = { "ledger/src/ledger/__init__.py": ["sum(cents)", "coalesce(sum(cents), 0)"] };
const QUERY_TEST = {
  "ledger/tests/test_empty.py":
    'from ledger import balance\n\n\ndef test_new_account(db):\n    assert balance(db, "new") == 0\n',
};
const FORMAT_FIX = { "packages/money/src/index.ts": ["String(cents % 100)", 'String(cents % 100).padStart(2, "0")'] };
const FORMAT_TEST = {
  "packages/cart/test/total.test.js": [
    'test("adds',
    'test("pads", () => assert.equal(total([300, 407]), "7.07"));\ntest("adds',
  ],
};

describe.runIf(["uv", "pnpm", "initdb"].every(has)).each(isThorough ? ISOLATIONS : ISOLATIONS.slice(0, 1))(
  "a pnpm workspace beside a uv service, with isolation %s",
  (isolation) => {
    let project;
    let locks;
    const judge = (change, options) => project.judge(change, { base: locks, isolation, ...options });

    beforeAll(() => {
      // As root, the database's own user must get through to its folder.
      for (const folder of [tmpdir(), dirname(tmpdir())]) chmodSync(folder, 0o711);
      project = makeProject(SHOP);
      const sh = (script) =>
        execFileSync("sh", ["-ec", script], { cwd: project.root, env: project.env, stdio: "pipe" });
      sh("pnpm install --offline; cd ledger; uv lock");
      // One checkout is as a developer has it, stale build included. The other is a fresh clone, and needs `setup`.
      sh(isolation === "off" ? "pnpm -r build; cd ledger; uv sync" : "rm -r node_modules packages/cart/node_modules");
      locks = Object.fromEntries(["pnpm-lock.yaml", "ledger/uv.lock"].map((path) => [path, project.read(path)]));
    });

    test("a fix of a query is verified against a fresh database, which is gone afterwards", async () => {
      const result = await judge({ ...QUERY_FIX, ...QUERY_TEST }, { intent: "fix" });
      expect(result.verification).toMatchObject({ status: "VERIFIED", witnesses: [{ test: "test_new_account" }] });
      expect(processesWith(tmpdir()).filter((line) => line.includes("postgres"))).toEqual([]);
    });

    test("a wrong query is a regression", async () => {
      expect(outcome(await judge({ "ledger/src/ledger/__init__.py": ["sum(cents)", "max(cents)"] }))).toBe(
        "FALSIFIED regression",
      );
    });

    test("a fix is seen through the built package by the one that imports it", async () => {
      const result = await judge({ ...FORMAT_FIX, ...FORMAT_TEST }, { intent: "fix" });
      expect(result.verification).toMatchObject({ status: "VERIFIED", witnesses: [{ test: "pads" }] });
    });

    test.each([
      ["a wrong result", ["cents / 100", "cents / 10"]],
      ["a type error", ["): string", "): number"]],
    ])("%s in that package is a regression", async (_, edit) => {
      expect(outcome(await judge({ "packages/money/src/index.ts": edit }))).toBe("FALSIFIED regression");
    });
  },
);
