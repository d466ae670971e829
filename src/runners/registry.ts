import { cargoTest, detectCargo } from "./cargo/cargo-test.js";
import { exitCode } from "./exit-code.js";
import { detectGo, goTest } from "./go/go-test.js";
import { jest, mocha, nodeTest, vitest } from "./javascript.js";
import { detectPackages } from "./package-scripts.js";
import { pytest } from "./pytest.js";
import { detectPython } from "./python.js";
import type { Detected, Project, Runner } from "./runner.js";
import { unittest } from "./unittest.js";

export const RUNNERS: readonly Runner[] = [
  pytest,
  unittest,
  vitest,
  jest,
  mocha,
  nodeTest,
  goTest,
  cargoTest,
  exitCode,
];

/** One for each kind of project that says how it is tested. */
export const DETECTORS: readonly ((project: Project) => Promise<Detected[]>)[] = [
  detectPython,
  detectPackages,
  detectGo,
  detectCargo,
];
