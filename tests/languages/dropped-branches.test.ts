import { expect, test } from "vitest";
import { languageOf } from "../../src/languages/registry.js";
import { droppedBranches } from "../../src/languages/syntax/dropped-branches.js";
import { parse } from "../../src/languages/syntax/parse.js";

/** A file is `[before, after]`. */
async function droppedIn(files) {
  const versions = [];
  for (const [path, texts] of Object.entries(files)) {
    const [before, after] = await Promise.all(texts.map((text) => text && parse(languageOf(path), path, text)));
    versions.push({ before, after, isIgnored: () => false });
  }
  return droppedBranches(versions)
    .flat()
    .map(({ condition, functionName }) => `${functionName}: ${condition.text}`);
}

const edit = (text, ...pairs) => [text, pairs.reduce((now, [old, fresh]) => now.replaceAll(old, fresh), text)];
const GUARD = "    if not user.is_active:\n        raise Denied()\n";
const PAY = `def pay(user, sum):\n${GUARD}    log(sum)\n    return send(sum)\n`;
const PICK = `function pick(kind, name) {
  if (!name) return fallback;
  switch (kind) {
    case "tea":
      return 2;
    case "cake":
      return 3;
  }
  return name;
}
`;
const LOAD =
  "package p\n\nfunc Load() error {\n\tif err := open(); err != nil {\n\t\treturn err\n\t}\n\treturn nil\n}\n";
const CHECK = "fn check(n: u8) -> u8 {\n    if n > LIMIT {\n        return LIMIT;\n    }\n    n\n}\n";

test.each([
  ["a guard", { "a.py": edit(PAY, [GUARD, ""]) }, ["pay: not user.is_active"]],
  [
    "a guard, beside a new one",
    { "a.py": edit(PAY, [GUARD, "    if sum < 0:\n        return None\n"]) },
    ["pay: not user.is_active"],
  ],
  [
    "a guard, beside a new one of its form",
    { "a.py": edit(PAY, [GUARD, "    if not sum.is_set:\n        return None\n"], ["log(sum)", "log(user)"]) },
    ["pay: not user.is_active"],
  ],
  ["a case", { "a.js": edit(PICK, ['    case "cake":\n      return 3;\n', ""]) }, ['pick: "cake"']],
  ["an error that is no longer looked at", { "a.go": edit(LOAD, [/if err[^}]*\}/g, "open()"]) }, ["Load: err != nil"]],
  ["a limit", { "a.rs": edit(CHECK, [/if n[^}]*\}/g, ""]) }, ["check: n > LIMIT"]],
  ["nothing, where a condition is reworded", { "a.py": edit(PAY, ["not user.is_active", "user.is_blocked"]) }, []],
  [
    "nothing, where its variable and its answer change",
    { "a.js": edit(PICK, ["name", "label"], ["fallback", '"none"']) },
    [],
  ],
  ["nothing, where variables are renamed", { "a.js": edit(PICK, ["name", "label"]) }, []],
  [
    "nothing, where it becomes an operator",
    { "a.js": edit(PICK, ["if (!name) return fallback;", ""], ["return name", "return name || fallback"]) },
    [],
  ],
  [
    "nothing, where cases become a table",
    { "a.js": edit(PICK, [/switch[^}]*\}\s*return name/g, 'return new Map([["tea", 2], ["cake", 3]]).get(kind)']) },
    [],
  ],
  [
    "nothing, where it moves to another file",
    { "a.py": edit(PAY, [GUARD, "    require(user)\n"]), "b.py": [null, `def require(user):\n${GUARD}`] },
    [],
  ],
  ["nothing, where the whole function goes", { "a.py": [PAY, "x = 1\n"] }, []],
])("a change drops %s", async (_, files, expected) => {
  expect(await droppedIn(files)).toEqual(expected);
});
