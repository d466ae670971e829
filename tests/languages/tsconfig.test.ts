import { expect, test } from "vitest";
import { programOf } from "../../src/languages/references/program.js";

const locate = (settings, specifier) => {
  const files = { "app/main.ts": "", "lib/money.ts": "", ...settings };
  return programOf({ files: new Set(Object.keys(files)), read: async (path) => files[path] }).locate(
    "app/main.ts",
    specifier,
  );
};
const paths = (target, more = {}) => JSON.stringify({ compilerOptions: { paths: { "@/*": [target] }, ...more } });

test.each([
  [
    "comments, commas and a mark",
    { "tsconfig.json": '\uFEFF{ // why\n\t"compilerOptions": { "paths": { "@/*": ["lib/*",], }, }, }' },
  ],
  [
    "a base, whose paths are from its own folder",
    { "app/tsconfig.json": '{"extends": "../config/base"}', "config/base.json": paths("../lib/*") },
  ],
  [
    "the last of several bases",
    { "tsconfig.json": '{"extends": ["./a.json", "./b.json"]}', "a.json": paths("x/*"), "b.json": paths("lib/*") },
  ],
  [
    "a base's paths and one's own baseUrl",
    { "tsconfig.json": '{"extends": "./c/a", "compilerOptions": {"baseUrl": "lib"}}', "c/a.json": paths("*") },
  ],
  [
    "a base in a workspace package",
    {
      "tsconfig.json": '{"extends": "@shop/ts/web.json"}',
      "c/package.json": '{"name": "@shop/ts"}',
      "c/web.json": paths("../lib/*"),
    },
  ],
  [
    "a circle, an installed base and an empty file",
    {
      "app/tsconfig.json": '{"extends": ["./tsconfig.json", "@tsconfig/node20"]}',
      "jsconfig.json": "// none",
      "tsconfig.json": paths("lib/*"),
    },
  ],
])("an alias is followed through %s", async (_, settings) => {
  expect(await locate(settings, "@/money")).toBe("lib/money.ts");
});

test("settings that are not valid are not taken for none", async () => {
  await expect(locate({ "tsconfig.json": '{"compilerOptions": {' }, "@/money")).rejects.toThrow(
    "tsconfig.json is not valid",
  );
});
