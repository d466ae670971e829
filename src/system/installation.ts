import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

function packageAbove(folder: string): string {
  return existsSync(join(folder, "package.json")) ? folder : packageAbove(dirname(folder));
}

/** Where cbc itself is. This file lies at one depth in the source and at another in the bundle. */
export const PACKAGE_ROOT: string = packageAbove(dirname(fileURLToPath(import.meta.url)));

/** Programs of ours that run inside the judged project. */
export const HELPERS: string = join(PACKAGE_ROOT, "helpers");

export const VERSION: string = (
  JSON.parse(readFileSync(join(PACKAGE_ROOT, "package.json"), "utf8")) as { version: string }
).version;
