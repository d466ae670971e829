import type { Language } from "../language.js";
import { INSTALLED_PARSERS } from "../syntax-check.js";
import { edits } from "./edits.js";
import { grammar } from "./grammar.js";
import { outline } from "./outline.js";
import { splitterOf } from "./splitters.js";
import { watcher } from "./watcher.js";

export const rust: Language = {
  ...grammar,
  names: ["Rust"],
  isCompiled: true,
  syntaxCheck: INSTALLED_PARSERS,
  suppressions: /^(#!?\[(?:allow|expect)\([^]*)/g,
  hasUnseenCallers: ({ tokens, previousCode, ancestors }) =>
    tokens[0]?.type === "visibility_modifier" ||
    previousCode?.type === "attribute_item" ||
    ancestors.some((holder) => holder.type === "trait_item" || (holder.type === "impl_item" && holder.field("trait"))),
  splitterOf,
  outline,
  edits,
  watcher,
};
