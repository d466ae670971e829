import { exitCode } from "./exit-code.js";
import { nodeTest, vitest } from "./javascript.js";
import { detectPackages } from "./package-scripts.js";
import { pytest } from "./pytest.js";
import { detectPython } from "./python.js";
import type { Detected, Project, Runner } from "./runner.js";

export const RUNNERS: readonly Runner[] = [pytest, vitest, nodeTest, exitCode];

/** One for each kind of project that says how it is tested. */
export const DETECTORS: readonly ((project: Project) => Promise<Detected[]>)[] = [detectPython, detectPackages];
