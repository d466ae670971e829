import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { openCheckout } from "../../src/system/git/checkout.js";
import { openObjectStore } from "../../src/system/git/object-store.js";
import { checkoutHasDependencies } from "../../src/workspaces/installs.js";
import { gitRepository } from "../../src/workspaces/repository.js";
import { makeProject } from "../support/project.js";

const OWN = [{ path: "node_modules", isFolder: true }];

test.each([
  ["the same lockfile", {}, "a\n", { has: true, readsBlobs: false }],
  ["other line endings", {}, "a\r\n", { has: true, readsBlobs: true }],
  ["another lockfile", {}, "b\n", { has: false, readsBlobs: true }],
  ["no lockfile", {}, null, { has: false, readsBlobs: true }],
  ["the change's new lockfile", { "yarn.lock": "b\n" }, "b\n", { has: false, readsBlobs: true }],
  ["one that the change removes", { "yarn.lock": null }, "a\n", { has: false, readsBlobs: false }],
])("whether a checkout with %s has a commit's packages", async (_, change, onDisk, expected) => {
  const project = makeProject({ "yarn.lock": "a\n" });
  const [base, head] = [project.git("rev-parse", "HEAD"), project.commit(change)];
  project.write({ "yarn.lock": onDisk });
  const objectStore = await openObjectStore(await openCheckout(project.root), join(project.outside, "objects"));
  const start = vi.spyOn(objectStore.git, "start");
  const has = await checkoutHasDependencies({ objectStore, repository: gitRepository(objectStore), base }, head, OWN);
  expect({ has, readsBlobs: start.mock.calls.length > 0 }).toEqual(expected);
});
