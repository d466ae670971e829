import { findProgram } from "../../src/system/process/process.js";
import { findSandbox } from "../../src/system/process/sandbox/sandbox.js";

function available(what, isThere) {
  if (isThere) return true;
  if (process.env.CBC_TESTS_STRICT) throw new Error(`${what} is missing, and this run may skip nothing`);
  console.warn(`Skipping the tests that need ${what}: it is missing.`);
  return false;
}

/** For `runIf`. A missing program skips aloud, and fails under .ci/run. */
export const has = (program) => available(program, findProgram(program, process.env.PATH) !== null);

export const canIsolate = available("bubblewrap", "program" in (await findSandbox(process.env.PATH)));

/** For `each`: what must hold with a sandbox and without. */
export const ISOLATIONS = canIsolate ? ["required", "off"] : ["off"];

/** For a slow test that repeats another on a further program or setting. CI has no time for those. */
export const isThorough = Boolean(process.env.CBC_TESTS_THOROUGH);
