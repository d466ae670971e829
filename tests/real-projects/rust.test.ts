// Needs the network, for crates.io.
import { execFileSync } from "node:child_process";
import { beforeAll, describe, expect, test } from "vitest";
import { has } from "../support/needs.js";
import { makeProject, outcome } from "../support/project.js";

const LIB = "src/lib.rs";
const TILL = {
  "Cargo.toml": '[package]\nname = "till"\nversion = "0.1.0"\nedition = "2021"\n\n[dependencies]\nitoa = "=1.0.11"\n',
  [LIB]: `pub fn price(cents: u32) -> String {
    format!("{}.{:02}", itoa::Buffer::new().format(cents / 100), cents % 100)
}

pub fn may_refund(days: u32) -> bool {
    days <= 30
}
`,
  "src/main.rs": `fn main() {
    let cents = std::env::args().nth(1).and_then(|given| given.parse().ok());
    println!("{}", till::price(cents.unwrap_or(0)));
}
`,
  "tests/command.rs": `#[test]
fn prints_the_price() {
    let run = std::process::Command::new(env!("CARGO_BIN_EXE_till")).arg("1205").output();
    assert_eq!(run.unwrap().stdout, b"12.05\\n");
}
`,
};

describe.runIf(has("cargo"))("a Rust program whose tests start it", () => {
  const project = makeProject(TILL);
  let base;
  beforeAll(() => {
    execFileSync("cargo", ["fetch", "--quiet"], { cwd: project.root, env: project.env });
    base = { "Cargo.lock": project.read("Cargo.lock") };
  });

  test.each([
    ["a change that runs in the program", ["cents % 100", "cents - cents / 100 * 100"], "VERIFIED"],
    ["a bug that its test catches", ["{:02}", "{}"], "FALSIFIED regression"],
    ["a bug in a function that no test runs", ["<= 30", ">= 30"], "UNPROVEN statement-not-run"],
  ])("%s", async (_, edit, expected) => {
    const result = await project.judge({ [LIB]: edit }, { base });
    expect(outcome(result)).toBe(expected);
    expect(result.verification.not_checked.filter((gap) => gap.startsWith("Which"))).toEqual([]);
  });
});
