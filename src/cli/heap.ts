import { memoised } from "../core/memoised.js";

/**
 * For a command that mostly waits for tests, which need the memory more. Left alone, V8 lets the garbage outgrow what
 * is alive before it collects any.
 */
export const keepHeapSmall: () => Promise<void> = memoised(async () => {
  const { setFlagsFromString } = await import("node:v8");
  setFlagsFromString("--heap-growing-percent=15");
  setFlagsFromString("--semi-space-growth-factor=1");
});
