import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { surface } from "./surface.js";

test("nothing that was ever public is gone, and `npm run generate` has recorded what is new", async () => {
  const present = await surface();
  const recorded = readFileSync(new URL("surface.txt", import.meta.url), "utf8").match(/.+/g) ?? [];
  // This comes first, so that an update of the record cannot drop a line.
  expect(recorded.filter((line) => !present.has(line))).toEqual([]);
  await expect(`${[...present].sort((a, b) => (a < b ? -1 : 1)).join("\n")}\n`).toMatchFileSnapshot("surface.txt");
});
