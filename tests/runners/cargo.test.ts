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
