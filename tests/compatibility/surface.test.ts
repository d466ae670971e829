import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { groupBy } from "../../src/core/collections.js";
import { surface } from "./surface.js";

/** Each line of the record is an owner, a colon, and its members. */
const pairsIn = (text) =>
  [...text.matchAll(/^(.+?): (.+)$/gm)].flatMap(([, owner, members]) => members.split(" ").map((one) => [owner, one]));

const sorted = (texts) => [...new Set(texts)].sort((a, b) => (a < b ? -1 : 1));

function recordOf(pairs) {
  const lines = [...groupBy(pairs, ([owner]) => owner)].map(([owner, own]) =>
    [owner, sorted(own.map(([, member]) => member)).join(" ")].join(": "),
  );
  return `${sorted(lines).join("\n")}\n`;
}

test("nothing that was ever documented is gone, and `npm run generate` has recorded what is new", async () => {
  const { present, documented } = await surface();
  const recorded = pairsIn(readFileSync(new URL("surface.txt", import.meta.url), "utf8"));
  const known = new Set(present.map(String));
  // This comes first, so that an update of the record cannot drop anything.
  expect(recorded.filter((pair) => !known.has(String(pair)))).toEqual([]);
  await expect(recordOf([...recorded, ...documented])).toMatchFileSnapshot("surface.txt");
});
