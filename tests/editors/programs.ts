import { delimiter, join } from "node:path";
import { PACKAGE_ROOT } from "../../src/system/installation.js";

// First, since code-server needs the Node that comes with it.
process.env.PATH = join(PACKAGE_ROOT, ".tools/editors-programs/bin") + delimiter + process.env.PATH;

export { has } from "../support/needs.js";

export const CBC = join(PACKAGE_ROOT, "bin/cbc.js");
