import { fieldsOf, type InputValue, itemsOf } from "../../../core/behaviour/value.js";
import { joinPath } from "../../../core/paths.js";
import { HELPERS } from "../../../system/installation.js";
import type { Dialect, Naming } from "../../behaviour/dialect.js";
import { dottedName, pythonPath } from "../paths.js";
import { outline } from "./outline.js";
import { shapeOf, withSubtypes } from "./types.js";

export const behaviour: Dialect = {
  name: "python",
  hasLongIntegers: true,
  nothing: "None",
  hasNamedArguments: true,
  signOfZero: ["copysign", "atan2"],
  typesEachRestItem: true,
  keywords: { new: "", variable: "" },
  setter: (receiver, member, value) => `setattr(${receiver}, "${member}", ${value})`,
  outline,
  shapeOf,
  withSubtypes,
  spell,
  crossHairModule: dottedName,

  async recording(path, text, definitions) {
    const names = JSON.stringify(definitions.map(({ definition }) => definition.name));
    return `${text}\n__import__("cbc_behaviour.recorder").recorder.watch(globals(), ${JSON.stringify(path)}, ${names})\n`;
  },

  // Python hides no name, and its tracer sees the lines.
  exposed: async (_, text) => text,

  helperEnv: (site) => ({ PYTHONPATH: pythonPath(site) }),
  harness: (site, mailbox) => ({
    argv: ["python3", "-m", "cbc_behaviour", mailbox],
    env: { ...site.check.env, PYTHONPATH: pythonPath(site), PYTHONHASHSEED: "0" },
    reads: [HELPERS],
  }),

  testPath: (word, _, cwd) => joinPath(cwd, `test_${word}_regression.py`),
  assertNotFalse: (call) => `self.assertIsNot(${call}, False)`,
  testLines: (imports, calls, { cwd }) => [
    "import unittest\n",
    ...imports.map(
      ([module, names]) => `from ${module.endsWith(".py") ? dottedName(cwd, module) : module} import ${names}`,
    ),
    "\n\nclass Regression(unittest.TestCase):",
    "    def test_counterexample(self):",
    ...calls.map((line) => `        ${line}`),
  ],
};

function spell(value: InputValue, naming: Naming): string {
  const inner = (part: InputValue): string => spell(part, naming);
  switch (value.kind) {
    case "int":
    case "source":
      return value.text;
    case "float":
      if (!Number.isFinite(Number(value.text)))
        return `float("${value.text.replace("Infinity", "inf").toLowerCase()}")`;
      return /[.e]/.test(value.text) ? value.text : `${value.text}.0`;
    case "string":
      return JSON.stringify(value.text);
    case "bytes":
      return `b"${Array.from(value.text, spellByte).join("")}"`;
    case "bool":
      return value.is ? "True" : "False";
    case "reference":
      return naming(value.to);
    case "sequence": {
      const items = value.items.map(inner).join(", ");
      if (value.type === "list") return `[${items}]`;
      if (value.type === "tuple") return `(${items}${value.items.length === 1 ? "," : ""})`;
      return value.type === "set" && items
        ? `{${items}}`
        : `${value.type === "iterator" ? "iter" : value.type}([${items}])`;
    }
    case "mapping":
      return `{${value.pairs.map(([key, held]) => `${inner(key)}: ${inner(held)}`).join(", ")}}`;
    case "built": {
      const named = [...fieldsOf(value.named)].map(([name, held]) => `${name}=${inner(held)}`);
      return `${naming(value.maker)}(${[...itemsOf(value.args).map(inner), ...named].join(", ")})`;
    }
  }
}

function spellByte(letter: string): string {
  return /[ !#-[\]-~]/.test(letter) ? letter : `\\x${(letter.charCodeAt(0) % 256).toString(16).padStart(2, "0")}`;
}
