import { cargoTest, detectCargo } from "./cargo/cargo-test.js";
import { detectMake, exitCode } from "./exit-code.js";
import { detectGo, goTest } from "./go/go-test.js";
import { jest, mocha, nodeTest, vitest } from "./javascript.js";
import { detectPackages } from "./package-scripts.js";
import { pytest } from "./pytest.js";
import { detectPython } from "./python.js";
import { detectJvm, reports } from "./reports/reports.js";
import type { Detected, Project, Runner } from "./runner.js";
import { unittest } from "./unittest.js";

type Detector = (project: Project) => Promise<Detected[]>;

export const RUNNERS: readonly Runner[] = [
  pytest,
  unittest,
  vitest,
  jest,
  mocha,
  nodeTest,
  goTest,
  cargoTest,
  reports,
  exitCode,
];

/** One for each kind of project that says how it is tested. */
export const DETECTORS: readonly Detector[] = [detectPython, detectPackages, detectGo, detectCargo];

/** Tried in turn where none of those finds anything. A Makefile often only wraps what they find. */
export const FALLBACKS: readonly Detector[] = [detectJvm, detectMake];
