import { expect, test } from "vitest";
import { has } from "../support/needs.js";
import { testBed } from "../support/runners.js";
import fixture from "./fixtures/cargo-test.js";

test.runIf(has("cargo"))("cargo test never runs the last tree's binary", async () => {
  const bed = await testBed(fixture.files);
  expect((await bed.run()).test("adds").status).toBe("passed");
  expect((await bed.run({ "core/src/add.rs": ["a + b", "a - b"] })).test("adds").status).toBe("failed");
  expect((await bed.run({ "core/src/add.rs": ["a + b", "a + c"] })).states).toEqual({ "": "load failed" });
});

test.runIf(has("cargo"))("a run of some files takes only their tests, unless their place misleads", async () => {
  const bed = await testBed({
    ...fixture.files,
    "core/src/lib.rs": 'pub mod add;\n#[path = "oddly.rs"]\nmod named;\n',
    "core/src/oddly.rs": "#[test] fn odd() {}\n",
    "core/tests/all/main.rs": "mod buying;\nmod selling;\n",
    "core/tests/all/buying.rs": "#[test] fn buys() {}\n",
    "core/tests/all/selling.rs": "#[test] fn sells() {}\n",
  });
  const filesRun = async (file) => [
    ...new Set((await bed.run({}, { files: [`core/${file}`] })).tests.map(({ id }) => id.replace(/::(?!doc).*/, ""))),
  ];
  expect(await filesRun("tests/api.rs")).toEqual(["core/tests/api.rs"]);
  expect(await filesRun("tests/all/buying.rs")).toEqual(["core/tests/all/buying.rs"]);
  expect(await filesRun("src/add.rs")).toEqual(["core/src/add.rs", "core/src/add.rs::doctest"]);
  expect(await filesRun("src/oddly.rs")).toContain("core/src/oddly.rs");
});
