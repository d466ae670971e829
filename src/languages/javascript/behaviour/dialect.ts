import { itemsOf, type Value } from "../../../core/behaviour/value.js";
import type { Dialect, Naming } from "../../behaviour/dialect.js";
import { exposed, recording } from "./instrument.js";
import { outline } from "./outline.js";
import { shapeOf } from "./types.js";

export const javascript: Dialect = {
  name: "javascript",
  hasLongIntegers: false,
  nothing: "null",
  hasNamedArguments: false,
  signOfZero: ["is", "atan2"],
  outline,
  shapeOf,
  spell,
  recording,
  exposed,
};

function spell(value: Value, naming: Naming): string {
  const inner = (part: Value): string => spell(part, naming);
  const list = (items: readonly Value[]): string => `[${items.map(inner).join(", ")}]`;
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
      const keyOf = (key: Value): string => {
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
