import { join } from "node:path";
import { expect, test } from "vitest";
import { fileWithSecret } from "../../src/delivery/bundle.js";
import { openCheckout } from "../../src/system/git/checkout.js";
import { openObjectStore } from "../../src/system/git/object-store.js";
import { makeProject } from "../support/project.js";

const SECRET = "an-invented-value";
const TEXT = `# Local settings\nTOKEN=${SECRET}\n`;

test.each([
  ["line feeds", TEXT, "local.ini"],
  ["only carriage returns", TEXT.replaceAll("\n", "\r"), "local.ini"],
  ["a line separator", TEXT.replace("\n", "\u2028"), "local.ini"],
  ["UTF-16", Buffer.from(`\uFEFF${TEXT}`, "utf16le"), "local.ini"],
  ["no secret", "TOKEN=\n", null],
])("a commit that adds a file with %s is searched, apart from what it removes", async (_, content, found) => {
  const project = makeProject({ "a.txt": `kept\n${SECRET}\n` });
  const commit = project.commit({ "a.txt": "kept\n", "local.ini": content });
  const objectStore = await openObjectStore(await openCheckout(project.root), join(project.outside, "objects"));
  expect(await fileWithSecret(objectStore, commit, (text) => text.includes(SECRET))).toBe(found);
});
