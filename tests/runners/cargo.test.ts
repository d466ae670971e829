import { beforeAll, describe, expect, test } from "vitest";
import { has } from "../support/needs.js";
import { testBed } from "../support/runners.js";

describe.runIf(has("cargo"))("cargo test", () => {
  let bed;
  beforeAll(async () => {
    bed = await testBed({
      "core/Cargo.toml": '[package]\nname = "sums"\nversion = "0.1.0"\nedition = "2021"\n',
      "core/src/lib.rs": "pub mod add;\n",
      "core/src/add.rs": `/// \`\`\`
/// assert_eq!(sums::add::sum(1, 1), 2);
/// \`\`\`
pub fn sum(a: u32, b: u32) -> u32 { a + b }
#[cfg(test)]
mod tests {
    #[test] fn carries() {
        assert_eq!(super::sum(9, 1), 11);
    }
    #[test] #[should_panic] fn overflows() { super::sum(u32::MAX, 1); }
    #[test] #[ignore = "slow"] fn later() {}
}
`,
      "core/tests/api.rs": "#[test] fn adds() { assert_eq!(sums::add::sum(2, 2), 4); }\n",
    });
  });

  const whole = {
    "core/src/add.rs::add::tests::carries": "failed",
    "core/src/add.rs::add::tests::overflows": "passed",
    "core/src/add.rs::add::tests::later": "skipped",
    "core/src/add.rs::doctest::add::sum": "passed",
    "core/tests/api.rs::adds": "passed",
  };

  test("reports every target's tests in the files that declare them", async () => {
    const run = await bed.run({}, { command: "cargo test -q" });
    expect(run.runner).toBe("cargo test");
    expect(run.states).toEqual(whole);
    expect(run.test("carries")).toMatchObject({ line: 7, compared: ["10", "11"] });
    expect(run.test("carries").message).toMatch(/^assertion .* left: 10, right: 11\npanicked at src\/add.rs:8/);
  });

  test("runs what an abort or another target's errors would have cut off", async () => {
    const run = await bed.run({
      "core/tests/bad.rs": "#[test] fn bad() { absent(); }\n",
      "core/tests/exits.rs": "#[test] fn leaves() { std::process::exit(0); }\n#[test] fn leaves_not() {}\n",
    });
    expect(run.states).toEqual({
      ...whole,
      "core/tests/bad.rs": "load failed",
      "core/tests/exits.rs::leaves": "failed crashed",
      "core/tests/exits.rs::leaves_not": "passed",
    });
    expect(run.test("core/tests/bad.rs").message).toMatch(/^core\/tests\/bad.rs:1:20: error\[E0425\]/);
  });

  test("never runs the last tree's binary", async () => {
    expect((await bed.run({ "core/src/add.rs": ["a + b", "a - b"] })).test("adds").status).toBe("failed");
    expect((await bed.run({ "core/src/add.rs": ["a + b", "a + c"] })).states).toEqual({ "": "load failed" });
  });
});
