import { defineConfig } from "vitest/config";

// The time limits only end a hang. Tests run real programs, often on a busy machine.
const shared = { setupFiles: ["tests/support/setup.ts"], testTimeout: 240_000, hookTimeout: 240_000 };

export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      { test: { ...shared, name: "main", include: ["tests/**/*.test.ts"], exclude: ["tests/real-agents/**"] } },
      { test: { ...shared, name: "agents", include: ["tests/real-agents/*.test.ts"] } },
    ],
  },
});
