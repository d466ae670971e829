import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { setExcluded } from "../../src/delivery/exclude.js";
import { openCheckout } from "../../src/system/git/checkout.js";
import { makeProject, writeFiles } from "../support/project.js";

test("the user's own patterns keep their bytes, in any encoding", async () => {
  const { root, git } = makeProject({ "a.txt": "" });
  const [own, path] = [Buffer.from("données/\n", "latin1"), "café/settings.json"];
  writeFiles(root, { ".git/info/exclude": own, [path]: "{}" });
  const { repository } = await openCheckout(root);

  await setExcluded(repository, path, true);
  expect(git("status", "--porcelain")).toBe("");
  await setExcluded(repository, path, false);
  expect(readFileSync(join(root, ".git/info/exclude"))).toEqual(own);
});
