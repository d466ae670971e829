import type { Dialect } from "./dialect.js";
import { javascript } from "./javascript/dialect.js";
import { python } from "./python/dialect.js";

export function dialectOf(path: string): Dialect | null {
  if (path.endsWith(".py")) return python;
  return /\.[cm]?[jt]sx?$/.test(path) ? javascript : null;
}
