import { behaviour } from "./behaviour/check.js";
import type { BuiltInCheck } from "./check.js";
import { content } from "./content/check.js";
import { contracts } from "./contracts/check.js";
import { coverage } from "./coverage/check.js";
import { credentials } from "./credentials/check.js";
import { lint } from "./lint/check.js";
import { mutation } from "./mutation/check.js";
import { properties } from "./properties/check.js";
import { references } from "./references/check.js";
import { scope } from "./scope/check.js";
import { suppressions } from "./suppressions/check.js";
import { syntax } from "./syntax/check.js";
import { tests } from "./tests/check.js";

/** In the order of their evidence. A file that does not parse explains failing tests, so `syntax` comes before them. */
export const CHECKS: readonly BuiltInCheck[] = [
  scope,
  credentials,
  content,
  references,
  syntax,
  tests,
  suppressions,
  lint,
  contracts,
  properties,
  behaviour,
  coverage,
  mutation,
];
