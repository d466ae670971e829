// Writes down the calls that a project's tests make, as recipes: src/core/behaviour/value.ts has their form.
// cbc has put a call of `process.cbcRecord` at the start of each function.
const { appendFileSync } = require("node:fs");
const { join } = require("node:path");
const { types } = require("node:util");
const { threadId } = require("node:worker_threads");

const MAX_CALLS = 2000;
const MAX_STEPS = 12;
const MAX_PARTS = 400;
const MAX_TEXT_CHARS = 2000;
const STAND_IN = "(first) => first";

const file = join(process.env.CBC_CALLS ?? "", `${process.pid}-${threadId}.ndjson`);
const counts = new Map();
const receivers = new WeakMap();
let receiversSeen = 0;
let parts = 0;

const sequence = (type, items) => ({ kind: "sequence", type, items: Array.from(items, recipe) });
const mapping = (type, pairs) => ({ kind: "mapping", type, pairs: Array.from(pairs, (pair) => pair.map(recipe)) });
const built = (maker, args) => ({ kind: "built", maker, args, named: mapping("plain", []) });
const builtIn = (name, ...args) => built({ module: "", name }, sequence("tuple", args));

function recipe(value) {
  if (++parts > MAX_PARTS || (typeof value === "string" && value.length > MAX_TEXT_CHARS)) throw new Error("too large");
  if (value === null || value === undefined || types.isRegExp(value)) return { kind: "source", text: String(value) };
  if (typeof value === "boolean") return { kind: "bool", is: value };
  if (typeof value === "string") return { kind: "string", text: value };
  if (typeof value === "number") return { kind: Number.isSafeInteger(value) ? "int" : "float", text: String(value) };
  if (typeof value === "bigint") return builtIn("BigInt", Number(value));
  if (typeof value === "function") return { kind: "source", text: sourceOf(value) };
  if (Array.isArray(value)) return sequence("list", value);
  if (types.isSet(value)) return sequence("set", value);
  if (types.isMap(value)) return mapping("Map", value);
  if (types.isDate(value)) return builtIn("Date", value.getTime());
  if (types.isUint8Array(value)) return { kind: "bytes", text: Buffer.from(value).toString("latin1") };
  if (types.isNativeError(value)) return builtIn("Error", value.message);
  if (/^URL(SearchParams)?$/.test(value.constructor?.name)) return builtIn(value.constructor.name, String(value));
  if (receivers.get(value)?.origin) return receivers.get(value).origin;
  if (typeof value !== "object" || types.isPromise(value)) throw new Error("no recipe");
  return mapping("plain", Object.entries(value));
}

/** A function's own text will do if it is short. Where it needs a name from around it, calling it proves nothing. */
function sourceOf(code) {
  const text = String(code);
  const isUsable =
    text.length < 200 && /^(async\s*)?(function\b|\(|[\w$]+\s*=>)/.test(text) && !/native code|__vi|cov_/.test(text);
  return isUsable ? text : STAND_IN;
}

function record(path, name, member, receiver, given) {
  const key = `${path} ${name} ${member}`;
  counts.set(key, (counts.get(key) ?? 0) + 1);
  if (member !== null && !receivers.has(receiver)) receivers.set(receiver, { number: ++receiversSeen, steps: 0 });
  const known = receivers.get(receiver) ?? { number: 0, steps: 0 };
  if (counts.get(key) > MAX_CALLS || ++known.steps > MAX_STEPS) return;
  parts = 0;
  const args = sequence("tuple", given);
  if (member === "constructor") known.origin = built({ module: path, name }, args);
  const call = { path, name, member, receiver: known.number, args, named: mapping("plain", []) };
  appendFileSync(file, `${JSON.stringify(call)}\n`);
}

if (process.env.CBC_CALLS) {
  process.cbcRecord = (...call) => {
    try {
      record(...call);
    } catch {
      // A call that cannot be written down is only a seed less.
    }
  };
}
