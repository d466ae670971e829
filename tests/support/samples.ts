/** A node:test project whose `triangle` is wrong, with no test that shows it. */
export const SHAPES = {
  "package.json": '{ "name": "shapes", "type": "module", "scripts": { "test": "node --test" } }\n',
  "src/shapes.js": `export function triangle(base, height) {
  return base * height;
}

export function square(side) {
  return side * side;
}
`,
  "test/shapes.test.js": `import assert from "node:assert/strict";
import { test } from "node:test";
import { square, triangle } from "../src/shapes.js";

test("square", () => {
  assert.equal(square(3), 9);
});
`,
};

export const TRIANGLE_TEST = {
  "test/shapes.test.js": `${SHAPES["test/shapes.test.js"]}
test("triangle", () => {
  assert.equal(triangle(6, 7), 21);
});
`,
};

const source = (before, after) => ({ "src/shapes.js": SHAPES["src/shapes.js"].replace(before, after) });
export const TRIANGLE_FIX = source("base * height", "(base * height) / 2");
export const TRIANGLE_MISS = source("base * height", "base + height");
export const SQUARE_BROKEN = source("side * side", "side + side");

/** An entry of a replay file that writes these files. */
export const entry = (files, more = {}) => ({
  summary: "Done.",
  writes: Object.entries(files).map(([path, content]) => ({ path, content })),
  ...more,
});
