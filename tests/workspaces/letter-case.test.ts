import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { declaresDependencies, kindOf, runsAtInstall } from "../../src/core/file-kind.js";
import { caseCollisions, caseRenames } from "../../src/core/letter-case.js";
import { protectedBy } from "../../src/core/map/protection.js";
import { openCheckout } from "../../src/system/git/checkout.js";
import { openObjectStore } from "../../src/system/git/object-store.js";
import { gitRepository } from "../../src/workspaces/repository.js";
import { stage } from "../../src/workspaces/stage.js";
import { makeProject, scratchFolder, writeFiles } from "../support/project.js";

test.each([
  [
    ["README.md", "Readme.md", "a.js"],
    ["README.md", "Readme.md"],
  ],
  [
    ["Docs/a", "docs/a"],
    ["Docs/a", "docs/a"],
  ],
  [
    ["lib", "Lib/deep/a"],
    ["Lib", "lib"],
  ],
  [
    ["caf\u00e9", "cafe\u0301"],
    ["caf\u00e9", "cafe\u0301"],
  ],
  [["Docs/a", "docs/b"], []],
])("among %j, a disk that ignores case cannot hold %j", (files, expected) => {
  expect(caseCollisions(files)).toEqual(expected);
});

test.each([
  [["Foo.js"], ["foo.js", "new.js"], ["Foo.js"], ["foo.js", "new.js"]],
  [
    ["Src/a", "Src/b"],
    ["src/a", "src/b"],
    ["Src/a", "Src/b"],
    ["src/a", "src/b"],
  ],
  [["Docs/a", "docs/sub/b"], ["Docs/sub/b", "Docs/c"], [], ["Docs/c"]],
  [["Docs/a", "docs/b"], ["Docs/B"], ["docs/b"], ["Docs/B"]],
])("with %j tracked and %j untracked, %j go and %j come", (tracked, untracked, removed, added) => {
  expect(caseRenames(tracked, untracked)).toEqual({ removed, added });
});

test.each([
  ["tests/Conftest.py", "harness"],
  ["Jest.Config.js", "harness"],
  ["pyte\u017ft.ini", "harness"],
  [".Cargo/config.toml", "harness"],
  ["src/test/java/SetupTest.java", "test"],
  ["UnitTest/SumTests.cs", "test"],
])("%s is of the kind %s", (path, kind) => {
  expect(kindOf(path)).toBe(kind);
});

test("a protected file, a manifest and an install script are known in any case", () => {
  const paths = ["CBC.yaml", ".GitHub/Workflows/a.yml", "db/Migrations/1.sql", ".ENV", "codeowners", "\u017frc/pay.js"];
  expect(paths.filter(protectedBy({ protected_paths: ["src"] }))).toEqual(paths);
  expect([declaresDependencies("web/Package.json"), runsAtInstall(".Husky/pre-commit")]).toEqual([true, true]);
});

/** Where the disk heeds case, a file of this name has the store taken for one that does not. */
async function stageIgnoringCase(project) {
  const objectStore = await openObjectStore(await openCheckout(project.root), scratchFolder());
  const probe = join(objectStore.gitDir, "CONFIG");
  if (!existsSync(probe)) writeFileSync(probe, "");
  const staging = { objectStore, repository: gitRepository(objectStore), dependencies: [], forAgent: true };
  return { ...(await stage(scratchFolder(), project.git("rev-parse", "HEAD"), staging)), git: objectStore.git };
}

test("a file that is found under its old name and its new one has been renamed", async () => {
  const { hostRoot, snapshot, git } = await stageIgnoringCase(makeProject({ "Button.js": "1;\n" }));
  // With the two names that git sees there after `mv`.
  writeFiles(hostRoot, { "button.js": "1;\n" });
  expect(await git.text("ls-tree", "--name-only", (await snapshot()).tree)).toBe(".gitignore\nbutton.js");
});

test("a commit that the disk cannot hold is not checked out", async () => {
  await expect(stageIgnoringCase(makeProject({ "a.js": "1;\n", "A.js": "2;\n" }))).rejects.toThrow(/A\.js.*a\.js/);
});
