import { fieldsOf, itemsOf, type Value } from "../../../core/behaviour/value.js";
import type { Dialect, Naming } from "../../behaviour/dialect.js";
import { outline } from "./outline.js";
import { shapeOf } from "./types.js";

export const python: Dialect = {
  name: "python",
  hasLongIntegers: true,
  nothing: "None",
  hasNamedArguments: true,
  signOfZero: ["copysign", "atan2"],
  outline,
  shapeOf,
  spell,

  async recording(path, text, definitions) {
    const names = JSON.stringify(definitions.map(({ definition }) => definition.name));
    return `${text}\n__import__("cbc_behaviour.recorder").recorder.watch(globals(), ${JSON.stringify(path)}, ${names})\n`;
  },

  // Python hides no name, and its tracer sees the lines.
  exposed: async (_, text) => text,
};

function spell(value: Value, naming: Naming): string {
  const inner = (part: Value): string => spell(part, naming);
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
