import type { Language } from "../language.js";
import { edits } from "./edits.js";
import { grammar } from "./grammar.js";
import { outline } from "./outline.js";
import { splitterOf } from "./splitters.js";
import { watcher } from "./watcher.js";

export const java: Language = {
  ...grammar,
  names: ["Java"],
  isCompiled: true,
  suppressions: /^(@SuppressWarnings[^]*)/g,
  hasUnseenCallers: (node) => node.type !== "method_declaration" || !/^private\b/.test(node.text),
  splitterOf,
  outline,
  edits,
  watcher,
};
