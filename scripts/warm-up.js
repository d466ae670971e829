// V8 compiles a function when it is first called. This calls the usual ones, and keeps their bytecode for bin/load.js.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import v8 from "node:v8";
import { load } from "../bin/load.js";

// V8 takes bytecode only under the flags that it was made with, and to load a parser would set one.
v8.setFlagsFromString = () => {};

const scratch = mkdtempSync(join(tmpdir(), "cbc-build-"));
for (const name of Object.keys(process.env)) if (name !== "PATH") delete process.env[name];
Object.assign(process.env, { HOME: scratch, CBC_HOME: join(scratch, "store") });

async function warmUp(...commands) {
  const { main, keepBytecode } = load(commands);
  for (const command of commands) await main([command]);
  keepBytecode();
}

try {
  mkdirSync(join(scratch, "project"));
  process.chdir(join(scratch, "project"));
  writeFileSync("answer.sh", "echo 1\n");
  writeFileSync("cbc.yaml", "checks: test $(sh answer.sh) -gt 0\n");
  const identity = ["-c", "user.name=cbc", "-c", "user.email=cbc@localhost"];
  for (const args of [["init"], ["add", "."], ["commit", "-m", "Start"]]) execFileSync("git", [...identity, ...args]);
  writeFileSync("answer.sh", "echo 2\n");
  await warmUp("--help");
  await warmUp("verify", "verify", "status");
} finally {
  process.chdir(tmpdir());
  rmSync(scratch, { recursive: true, force: true });
}
