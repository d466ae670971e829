// Canonical text for a value: equal values read the same, whatever the order of their keys and their private fields.
const { createHash } = require("node:crypto");
const { types } = require("node:util");

const MAX_CHARS = 2000;
const MAX_DEPTH = 12;
const MAX_YIELDS = 200;

/** With `consume`, iterators are run to see what they give. */
function describe(value, { root, hidden }, consume = false) {
  const text = textOf(value, [], hidden, consume).replaceAll(root, "<root>");
  if (text.length <= MAX_CHARS) return text;
  return `${text.slice(0, MAX_CHARS)}… #${createHash("sha1").update(text).digest("hex").slice(0, 12)}`;
}

const inOrder = (a, b) => (a < b ? -1 : Number(a > b));

function textOf(value, outer, hidden, consume) {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "function") return "[function]";
  if (typeof value !== "object" || value === null) return Object.is(value, -0) ? "-0" : String(value);
  if (outer.includes(value) || outer.length > MAX_DEPTH) return "...";

  const inner = (part) => textOf(part, [...outer, value], hidden, consume);
  const list = (items) => `[${Array.from(items, inner).join(", ")}]`;
  const prototype = Object.getPrototypeOf(value);
  const isPlain = prototype === null || prototype === Object.prototype;
  const name = isPlain || hidden.includes(value.constructor?.name) ? "" : (value.constructor?.name ?? "");
  if (Array.isArray(value)) return list(value);
  if (types.isDate(value)) return `Date(${value.toJSON()})`;
  if (types.isRegExp(value) || value instanceof URL || value instanceof URLSearchParams) return `${name}(${value})`;
  if (types.isSet(value) || types.isMap(value))
    return `${name}([${Array.from(value, inner).sort(inOrder).join(", ")}])`;
  if (types.isTypedArray(value)) return `${name}(${list(value)})`;
  if (value instanceof Error) return `${errorName(value)}(...)`;
  if (typeof value.next === "function" && Symbol.iterator in value)
    return consume ? `iterator([${yielded(value, inner).join(", ")}])` : "[iterator]";

  const keys = Object.keys(value).filter((key) => isPlain || !(key.startsWith("_") || hidden.includes(key)));
  const fields = keys.sort().map((key) => `${/^[\w$]+$/.test(key) ? key : JSON.stringify(key)}: ${inner(value[key])}`);
  return `${name && `${name} `}${fields.length === 0 ? "{}" : `{ ${fields.join(", ")} }`}`;
}

function yielded(iterator, describeItem) {
  const texts = [];
  try {
    for (const item of iterator) if (texts.push(describeItem(item)) === MAX_YIELDS) break;
  } catch (error) {
    texts.push(`throws ${errorName(error)}`);
  }
  return texts;
}

function errorName(error) {
  return error instanceof Error ? error.constructor.name : `a ${typeof error}`;
}

module.exports = { describe, errorName, MAX_YIELDS };
