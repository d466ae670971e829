import { join } from "node:path";
import { expect, test } from "vitest";
import { PACKAGE_ROOT } from "../../src/system/installation.js";
import { runProcess } from "../../src/system/process/process.js";
import { has } from "../support/needs.js";

test.runIf(has("mvn"))("the JetBrains plugin's JVM module builds, and passes its tests against this cbc", async () => {
  const { code, output } = await runProcess({
    argv: ["mvn", "--batch-mode", "--no-transfer-progress", "test"],
    cwd: join(PACKAGE_ROOT, "editors/jetbrains/runs"),
    // Compiling Kotlin is a short job, which the optimising compiler only slows.
    env: { ...process.env, MAVEN_OPTS: "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC" },
    timeoutMs: 600_000,
  });
  expect(output).toMatch(/Tests run: [1-9]\d*, Failures: 0, Errors: 0, Skipped: 0/);
  expect(code).toBe(0);
});
