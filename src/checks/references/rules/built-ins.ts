import { wordSet } from "../../../core/text.js";

// Names that mean something with no definition in the repository.

const MEMBERS = wordSet(`add append apply at bind call catch clear close concat copy count decode delete discard encode
  endswith endsWith entries every extend fill filter find flat flush forEach format get has includes index indexOf insert
  items join keys length lower map match message name next pop push read reduce remove repeat replace reverse search set
  setdefault shift size slice some sort splice split startswith startsWith strip test then title trim update upper value
  values write`);

/** Whether the language's own strings, lists, maps or files have a member of this name. */
export function isBuiltInMember(name: string): boolean {
  return MEMBERS.has(name);
}

/** Whether the language calls a member of this name without spelling it. */
export function isCalledImplicitly(name: string): boolean {
  return /^(__\w+__|constructor|toString|toJSON|valueOf|then)$/.test(name);
}
