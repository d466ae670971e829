import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { type InputValue, itemsOf } from "../../../core/behaviour/value.js";
import { folderOf, joinPath, relativeTo } from "../../../core/paths.js";
import { HELPERS } from "../../../system/installation.js";
import type { Dialect, Naming } from "../../behaviour/dialect.js";
import { TYPESCRIPT } from "../grammar.js";
import { exposed, recording } from "./instrument.js";
import { outline } from "./outline.js";
import { shapeOf } from "./types.js";

export const behaviour: Dialect = {
  name: "javascript",
  hasLongIntegers: false,
  nothing: "null",
  hasNamedArguments: false,
  signOfZero: ["is", "atan2"],
  typesEachRestItem: false,
  keywords: { new: "new ", variable: "const " },
  setter: (receiver, member, value) => `void (${receiver}${member.startsWith("[") ? "" : "."}${member} = ${value})`,
  outline,
  shapeOf,
  spell,
  recording,
  exposed,

  helperEnv: ({ check }) => ({
    NODE_OPTIONS: `--require ${JSON.stringify(join(HELPERS, "node/behaviour/recorder.cjs"))} ${check.env.NODE_OPTIONS ?? ""}`,
  }),

  // Our own esbuild runs inside the sandbox, where an import can reach nothing that the tests could not.
  harness({ check }, mailbox) {
    const manifest = createRequire(import.meta.url).resolve("esbuild/package.json");
    const binary = createRequire(manifest).resolve(`@esbuild/${process.platform}-${process.arch}/package.json`);
    return {
      argv: ["node", "--max-old-space-size=1024", join(HELPERS, "node/behaviour/main.cjs"), mailbox],
      env: { NODE_ENV: "test", ...check.env, ESBUILD_BINARY_PATH: join(dirname(binary), "bin/esbuild") },
      reads: [HELPERS, dirname(manifest), dirname(binary)],
      job: { esbuild: dirname(manifest) },
    };
  },

  testPath: (word, subject) =>
    joinPath(folderOf(subject), `${word}.regression.test.${TYPESCRIPT.test(subject) ? "ts" : "mjs"}`),
  assertNotFalse: (call) => `assert.notStrictEqual(await ${call}, false)`,
  testLines(imports, calls, { path, testImports = ['import { it } from "node:test";'] }) {
    const specifier = (module: string): string => relativeTo(folderOf(path), module).replace(/^(?!\.\.\/)/, "./");
    return [
      'import assert from "node:assert";',
      ...testImports,
      ...imports.map(([module, names]) => `import { ${names} } from ${JSON.stringify(specifier(module))};`),
      '\nit("holds for a former counterexample", async () => {',
      ...calls.map((line) => `  ${line};`),
      "});",
    ];
  },
};

function spell(value: InputValue, naming: Naming): string {
  const inner = (part: InputValue): string => spell(part, naming);
  const list = (items: readonly InputValue[]): string => `[${items.map(inner).join(", ")}]`;
  switch (value.kind) {
    case "int":
    case "float":
    case "source":
      return value.text;
    case "string":
      return JSON.stringify(value.text);
    case "bytes":
      return `Buffer.from(${JSON.stringify(value.text)}, "latin1")`;
    case "bool":
      return String(value.is);
    case "reference":
      return naming(value.to);
    case "sequence":
      if (value.type === "iterator") return `${list(value.items)}.values()`;
      return value.type === "set" ? `new Set(${list(value.items)})` : list(value.items);
    case "mapping": {
      if (value.type === "Map") return `new Map([${value.pairs.map(list).join(", ")}])`;
      const keyOf = (key: InputValue): string => {
        if (key.kind !== "string" || key.text === "__proto__") return `[${inner(key)}]`;
        return /^[a-z_$][\w$]*$/i.test(key.text) ? key.text : inner(key);
      };
      return value.pairs.length === 0
        ? "{}"
        : `{ ${value.pairs.map(([key, held]) => `${keyOf(key)}: ${inner(held)}`).join(", ")} }`;
    }
    case "built":
      return `${value.maker.name === "BigInt" ? "" : "new "}${naming(value.maker)}(${itemsOf(value.args).map(inner).join(", ")})`;
  }
}
