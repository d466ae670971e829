import { javascript } from "../javascript/behaviour/dialect.js";
import { python } from "../python/behaviour/dialect.js";
import type { Dialect } from "./dialect.js";

export function dialectOf(path: string): Dialect | null {
  if (path.endsWith(".py")) return python;
  return /\.[cm]?[jt]sx?$/.test(path) ? javascript : null;
}
