import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";

const LOADER = fileURLToPath(new URL("../../bin/load.js", import.meta.url));

test.each(["--help", "verify"])("a new process accepts the bytecode that the build kept for %s", (command) => {
  const script = "require(process.argv[1]).load([process.argv[2]]).hasBytecode";
  const printed = execFileSync(process.execPath, ["-p", script, "--", LOADER, command], { env: {}, encoding: "utf8" });
  expect(printed.trim()).toBe("true");
});
