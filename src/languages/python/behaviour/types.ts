import {
  built,
  either,
  exactly,
  INT,
  listOf,
  optionsOf,
  type Shape,
  STRING,
  UNKNOWN_SHAPE,
} from "../../../core/behaviour/shape.js";
import { int, source, string } from "../../../core/behaviour/value.js";
import type { TypeScope } from "../../behaviour/dialect.js";
import { generic, quoted, splitOutside } from "../../behaviour/type-text.js";

const between = (low: number, high: number): Shape => ({ kind: "int", range: [low, high] });
const DAY = [between(1899, 2101), between(1, 12), between(1, 31)];
const HOUR = [between(0, 23), between(0, 59), between(0, 59)];
const FUNCTIONS = [
  "lambda *args, **named: args[0] if args else None",
  "lambda *args, **named: 0",
  "lambda *args, **named: repr(args)",
];

const PLAIN = new Map<string, Shape>(
  Object.entries({
    int: INT,
    float: { kind: "float", finite: false },
    str: STRING,
    bytes: { kind: "bytes" },
    bool: { kind: "bool" },
    None: exactly(source("None")),
    Any: { kind: "unknown", guess: either([INT, STRING]) },
    Callable: { kind: "unknown", guess: either(FUNCTIONS.map((text) => exactly(source(text)))) },
    Decimal: built("decimal", "Decimal", [{ kind: "string", form: "decimal" }]),
    Fraction: built("fractions", "Fraction", [INT, between(1, 12)]),
    date: built("datetime", "date", DAY),
    time: built("datetime", "time", HOUR),
    datetime: built("datetime", "datetime", [...DAY, ...HOUR]),
    timedelta: built("datetime", "timedelta", [INT, INT]),
    Path: built("pathlib", "Path", [STRING]),
    PurePath: built("pathlib", "PurePath", [STRING]),
  } satisfies Record<string, Shape>),
);

export function shapeOf(type: string, scope: TypeScope): Shape {
  const options = splitOutside(type.replace(/^\(([^]*)\)$/, "$1"), "|");
  if (options.length > 1) return either(options.map((option) => scope.shapeOf(option)));
  if (quoted(type) !== null) return scope.shapeOf(quoted(type));
  const { name, args } = generic(type);
  const arg = (at: number): Shape => scope.shapeOf(args[at] ?? null);
  const mapping = (value: Shape): Shape => ({
    kind: "mapping",
    type: "plain",
    key: args[0] ? arg(0) : { kind: "unknown", guess: STRING },
    value,
  });
  switch (name.replace(/^Mutable/, "").toLowerCase()) {
    case "optional":
      return either([arg(0), scope.shapeOf("None")]);
    case "union":
      return either(args.map((_, at) => arg(at)));
    case "annotated":
    case "final":
    case "required":
    case "notrequired":
      return arg(0);
    case "literal":
      return either(args.map(literal));
    case "list":
    case "sequence":
    case "collection":
    case "iterable":
      return name === "Iterable" ? either([listOf(arg(0)), listOf(arg(0), "iterator")]) : listOf(arg(0));
    case "iterator":
    case "generator":
      return listOf(arg(0), "iterator");
    case "set":
    case "abstractset":
      return listOf(arg(0), "set");
    case "frozenset":
      return listOf(arg(0), "frozenset");
    case "deque":
      return built("collections", "deque", [listOf(arg(0))]);
    case "tuple":
      if (args.length === 0 || args[1] === "...") return listOf(arg(0), "tuple");
      return { kind: "tuple", type: "tuple", items: args.map((_, at) => arg(at)) };
    case "dict":
    case "mapping":
      // The keys of a dict of anything are more likely a record's fields, which only recorded calls show.
      return /^(Any|object|)$/.test(args[1] ?? "") ? { kind: "unknown", guess: mapping(arg(1)) } : mapping(arg(1));
    default:
      return scope.named(name) ?? PLAIN.get(name === "object" ? "Any" : name) ?? UNKNOWN_SHAPE;
  }
}

function literal(text: string): Shape {
  const inside = quoted(text);
  if (text === "True" || text === "False") return exactly({ kind: "bool", is: text === "True" });
  return exactly(inside !== null ? string(inside) : /^-?\d+$/.test(text) ? int(BigInt(text)) : source(text));
}

/** Python's types take an int for a float. Code that takes text as well as numbers must also tell a bool from them. */
export function withSubtypes(shape: Shape): Shape {
  const has = (kind: Shape["kind"]): boolean => optionsOf(shape).some((option) => option.kind === kind);
  if (!has("float") || has("int")) return shape;
  return has("string") ? either([{ kind: "int" }, shape, { kind: "bool" }]) : shape;
}
