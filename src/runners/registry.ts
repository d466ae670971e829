import { ava } from "./ava.js";
import { cargoTest } from "./cargo/cargo-test.js";
import { exitCode } from "./exit-code.js";
import { goTest } from "./go/go-test.js";
import { jest } from "./jest.js";
import { gradle } from "./jvm/gradle.js";
import { maven } from "./jvm/maven.js";
import { mocha } from "./mocha.js";
import { nodeTest } from "./node-test.js";
import { pytest } from "./pytest.js";
import { reports } from "./reports/reports.js";
import type { Runner } from "./runner.js";
import { unittest } from "./unittest.js";
import { vitest } from "./vitest.js";

/** A command belongs to the first that recognises it. The generic ones come last. */
export const RUNNERS: readonly Runner[] = [
  pytest,
  unittest,
  vitest,
  jest,
  mocha,
  ava,
  nodeTest,
  goTest,
  cargoTest,
  maven,
  gradle,
  reports,
  exitCode,
];

/** A stored contract may name a runner that this version lacks. Its command still has an exit code. */
export function runnerNamed(name: string): Runner {
  return RUNNERS.find((runner) => runner.name === name) ?? exitCode;
}
