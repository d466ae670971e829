import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { configureGlobal } from "fast-check";
import { afterAll } from "vitest";
import { remove } from "../../src/system/files.js";
import { PACKAGE_ROOT } from "../../src/system/installation.js";
import { networkVariables, toolchainVariables } from "../../src/system/toolchains.js";

configureGlobal({ seed: 20_250_101 });

// No test may meet this machine's agents, logins or settings: the environment is rebuilt from an allow-list, with a
// scratch home, and the agents' names on PATH lead to stubs.
const machine = (globalThis.machine ??= {
  // This file runs again for each test file that a worker takes.
  temporary: realpathSync(tmpdir()),
  toolchains: { RUSTUP_HOME: join(homedir(), ".rustup"), ...toolchainVariables(process.env) },
  network: networkVariables(process.env),
  path: process.env.PATH,
  isOnline: process.env.CBC_TESTS_ONLINE === "1",
});
const scratch = mkdtempSync(join(machine.temporary, "cbc-test-"));
const stubs = join(scratch, "stubs");
for (const folder of [stubs, join(scratch, "home"), join(scratch, "tmp")]) mkdirSync(folder);
for (const name of ["claude", "codex", "gemini", "copilot", "opencode"]) {
  writeFileSync(join(stubs, name), "#!/bin/sh\necho 'a test reached for an agent on PATH'; exit 99\n", { mode: 0o755 });
}

const kept = {
  ...machine.toolchains,
  PATH: [stubs, join(PACKAGE_ROOT, ".tools/python/bin"), machine.path].join(delimiter),
  HOME: join(scratch, "home"),
  // Workspaces start from a copy of it, and need not compile Go's standard library.
  GOCACHE: join(PACKAGE_ROOT, ".tools/go-cache"),
  // Saves a fifth of each start of the command.
  NODE_COMPILE_CACHE: join(PACKAGE_ROOT, ".tools/compile-cache"),
  TMPDIR: join(scratch, "tmp"),
  CBC_HOME: join(scratch, "store"),
  GIT_CONFIG_NOSYSTEM: "1",
  CBC_TESTS_STRICT: process.env.CBC_TESTS_STRICT ?? "",
  CBC_TESTS_THOROUGH: process.env.CBC_TESTS_THOROUGH ?? "",
};
// To read these takes longer than the rest of Node's start, and the tests start it many thousands of times.
if (!machine.isOnline) delete kept.NODE_EXTRA_CA_CERTS;
for (const name of Object.keys(process.env)) if (!name.startsWith("VITEST")) delete process.env[name];
Object.assign(process.env, kept);

afterAll(() => remove(scratch));
