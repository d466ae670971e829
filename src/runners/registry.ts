import { ava } from "./ava.js";
import { bun } from "./bun.js";
import { cargoTest } from "./cargo/cargo-test.js";
import { nextest } from "./cargo/nextest.js";
import { django } from "./django.js";
import { exitCode } from "./exit-code.js";
import { goTest } from "./go/go-test.js";
import { jest } from "./jest.js";
import { gradle } from "./jvm/gradle.js";
import { maven } from "./jvm/maven.js";
import { mocha } from "./mocha.js";
import { nodeTest } from "./node-test.js";
import { nox } from "./nox.js";
import { pytest } from "./pytest.js";
import { reports } from "./reports/reports.js";
import type { Runner } from "./runner.js";
import { tox } from "./tox.js";
import { unittest } from "./unittest.js";
import { vitest } from "./vitest.js";

/** A command belongs to the first that recognises it. The generic ones come last. */
export const RUNNERS: readonly Runner[] = [
  pytest,
  unittest,
  django,
  tox,
  nox,
  vitest,
  jest,
  mocha,
  ava,
  nodeTest,
  bun,
  goTest,
  cargoTest,
  nextest,
  maven,
  gradle,
  reports,
  exitCode,
];

/** A stored contract may name a runner that this version lacks. Its command still has an exit code. */
export function runnerNamed(name: string): Runner {
  return RUNNERS.find((runner) => runner.name === name) ?? exitCode;
}
