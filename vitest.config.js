import { defineConfig } from "vitest/config";

// The time limits only end a hang. Tests run real programs, often on a busy machine.
const shared = {
  setupFiles: ["tests/support/setup.ts"],
  testTimeout: 240_000,
  hookTimeout: 240_000,
  // To optimise the parsers leaves tens of megabytes behind, whose page tables are copied for each program that a test starts.
  execArgv: ["--liftoff-only"],
  // To load the library anew for each file would take a tenth of the time.
  isolate: false,
  // Or each suite would transform the whole library again.
  experimental: { fsModuleCache: true },
};

/** For the suites that download packages. */
const online = { ...shared, testTimeout: 600_000, env: { CBC_TESTS_ONLINE: "1" } };

export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      {
        test: {
          ...shared,
          name: "main",
          include: ["tests/**/*.test.ts"],
          exclude: [
            "tests/dashboard/**",
            "tests/real-agents/**",
            "tests/real-projects/**",
            "tests/forge/**",
            "tests/fleet/**",
            "tests/package/**",
            "tests/editors/**",
          ],
        },
      },
      { test: { ...online, name: "projects", include: ["tests/real-projects/*.test.ts"] } },
      { test: { ...online, name: "package", include: ["tests/package/*.test.ts"] } },
      { test: { ...shared, name: "forge", include: ["tests/forge/*.test.ts"] } },
      { test: { ...shared, name: "fleet", include: ["tests/fleet/*.test.ts"] } },
      { test: { ...shared, name: "dashboard", include: ["tests/dashboard/*.test.ts"] } },
      // Its programs are put on PATH as a module loads.
      {
        test: { ...shared, name: "editors", include: ["tests/editors/*.test.ts"], testTimeout: 600_000, isolate: true },
      },
      { test: { ...shared, name: "agents", include: ["tests/real-agents/*.test.ts"] } },
    ],
  },
});
