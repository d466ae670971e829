import { join } from "node:path";
import { HELPERS } from "../system/installation.js";
import type { SyntaxCheck } from "./language.js";

/** Asks whichever parser, formatter or shell is installed for a file's extension. */
export const INSTALLED_PARSERS: SyntaxCheck = { command: ["node", join(HELPERS, "node/parse.cjs")] };
