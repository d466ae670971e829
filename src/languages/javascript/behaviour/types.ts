import {
  built,
  either,
  exactly,
  type Field,
  INT,
  listOf,
  type Shape,
  STRING,
  UNKNOWN_SHAPE,
} from "../../../core/behaviour/shape.js";
import { float, int, source, string } from "../../../core/behaviour/value.js";
import type { TypeScope } from "../../behaviour/dialect.js";
import { generic, quoted, splitOutside } from "../../behaviour/type-text.js";

const FUNCTIONS = ["(first) => first", "() => 0", "(...args) => JSON.stringify(args)"];
const CALLBACK: Shape = { kind: "unknown", guess: either(FUNCTIONS.map((text) => exactly(source(text)))) };
const ANYTHING: Shape = { kind: "unknown", guess: either([INT, STRING]) };
const YEAR_2100 = 4_102_444_800_000;

const PLAIN = new Map<string, Shape>(
  Object.entries({
    number: { kind: "float", finite: false },
    integer: INT,
    bigint: built("", "BigInt", [INT]),
    string: STRING,
    boolean: { kind: "bool" },
    true: exactly({ kind: "bool", is: true }),
    false: exactly({ kind: "bool", is: false }),
    null: exactly(source("null")),
    undefined: exactly(source("undefined")),
    any: ANYTHING,
    unknown: ANYTHING,
    object: { kind: "unknown", guess: { kind: "record", fields: [] } },
    function: CALLBACK,
    date: built("", "Date", [{ kind: "int", range: [0, YEAR_2100] }]),
    regexp: { kind: "unknown", guess: either(["/a/", "/\\s+/g"].map((text) => exactly(source(text)))) },
    uint8array: { kind: "bytes" },
    buffer: { kind: "bytes" },
  } satisfies Record<string, Shape>),
);

export function shapeOf(whole: string, scope: TypeScope): Shape {
  const type = whole.replace(/^readonly\s+/, "");
  if (/^(<.*>)?\(/.test(type) && splitOutside(type.replaceAll("=>", "\0"), "\0").length > 1) return CALLBACK;
  const options = splitOutside(type, "|");
  if (options.length > 1 || type.startsWith("|")) return either(options.map((option) => scope.shapeOf(option)));
  const parts = splitOutside(type, "&").map((part) => (part === type ? UNKNOWN_SHAPE : scope.shapeOf(part)));
  if (parts.length > 1) {
    const isRecord = parts.every(({ kind }) => kind === "record");
    return isRecord
      ? { kind: "record", fields: parts.flatMap(fieldsIn) }
      : (parts.find(({ kind }) => kind !== "record") ?? UNKNOWN_SHAPE);
  }
  const inside = type.slice(1, -1);
  if (type.endsWith("[]")) return listOf(scope.shapeOf(type.slice(0, -2)));
  if (type.startsWith("(")) return scope.shapeOf(inside);
  if (type.startsWith("{")) return objectShape(inside, scope);
  if (type.startsWith("`")) return { kind: "unknown", guess: STRING };
  if (type.startsWith("["))
    return {
      kind: "tuple",
      type: "list",
      items: splitOutside(inside, ",").map((item) => scope.shapeOf(item.replace(/^\w+\??:|\?$/, ""))),
    };
  if (quoted(type) !== null) return exactly(string(quoted(type) ?? ""));
  if (/^-?[\d.]+$/.test(type)) return exactly(Number.isInteger(Number(type)) ? int(Number(type)) : float(Number(type)));
  return namedShape(type, scope);
}

function namedShape(type: string, scope: TypeScope): Shape {
  const { name, args } = generic(type);
  const arg = (at: number): Shape => scope.shapeOf(args[at] ?? null);
  const own = scope.named(name);
  if (own) return own;
  switch (name.replace(/^Readonly(?=.)/, "")) {
    case "Array":
    case "ArrayLike":
    case "Iterable":
      return listOf(arg(0));
    case "Set":
      return listOf(arg(0), "set");
    case "Map":
      return { kind: "mapping", type: "Map", key: arg(0), value: arg(1) };
    case "Record":
      return keyed(arg(0), arg(1));
    case "Readonly":
    case "NonNullable":
      return arg(0);
    case "Partial":
    case "Required": {
      const fields = fieldsIn(arg(0)).map((one) => ({ ...one, optional: name === "Partial" }));
      return fields.length > 0 ? { kind: "record", fields } : arg(0);
    }
    default:
      return PLAIN.get(name.toLowerCase()) ?? UNKNOWN_SHAPE;
  }
}

const fieldsIn = (shape: Shape): readonly Field[] => (shape.kind === "record" ? shape.fields : []);

function keyed(key: Shape, value: Shape): Shape {
  if (key.kind === "string" || key.kind === "float")
    return { kind: "mapping", type: "plain", key: key.kind === "float" ? INT : key, value };
  const names = (key.kind === "either" ? key.options : [key]).flatMap((option) =>
    option.kind === "exactly" && option.value.kind === "string" ? [option.value.text] : [],
  );
  return names.length > 0
    ? { kind: "record", fields: names.map((name) => ({ name, shape: value, optional: false })) }
    : UNKNOWN_SHAPE;
}

function objectShape(inside: string, scope: TypeScope): Shape {
  const fields: Field[] = [];
  const lines = inside.replace(/\s+/g, (gap) => (gap.includes("\n") ? "\n" : gap));
  for (const member of splitOutside(lines.replace(/\n(?=[|&])|(?<=[:|&])\n/g, " "), ";,\n")) {
    const [, key, held] = /^(?:readonly\s+)?\[\w+:\s*(\w+)\]\s*:([^]*)/.exec(member) ?? [];
    if (key && held) return keyed(scope.shapeOf(key), scope.shapeOf(held));
    const [, name, mark, colon, type = ""] =
      /^(?:readonly\s+)?["']?([\w$-]+)["']?(\?)?\s*(:)?([^]*)/.exec(member) ?? [];
    if (name) fields.push({ name, optional: mark === "?", shape: colon ? scope.shapeOf(type) : CALLBACK });
  }
  return { kind: "record", fields };
}
