// Plays one scenario, and observes each of its calls.
const { compileFunction, createContext, Script } = require("node:vm");
const { describe, errorName, MAX_YIELDS } = require("./describe.cjs");
const { seen } = require("./guard.cjs");
const { probes } = require("./probes.cjs");

/** What the engine says of a value of the wrong type, a missing name, or too little room. */
const MISUSE =
  /is not (a function|iterable|a constructor|defined)|^Cannot (read|set|convert|destructure|use 'in'|mix|create prop)|^Maximum call stack|^Invalid string length/;
const WALL_TIME_FACTOR = 5;
const HUNG = { ending: "hung", text: "" };
const { setTimeout, clearTimeout } = globalThis;

const context = createContext({ work: null });
const callWork = new Script("work()");

/** Only `vm` can stop a loop that passes no probe. That costs a thread for each call, so it is done only on request. */
function within({ ms, interrupt }, work) {
  context.work = work;
  return interrupt ? callWork.runInContext(context, { timeout: ms * WALL_TIME_FACTOR }) : work();
}

const isTimeout = (error) => error?.code === "ERR_SCRIPT_EXECUTION_TIMEOUT";

async function settled(result, limitMs) {
  let timer;
  const late = new Promise((_, reject) => {
    timer = setTimeout(reject, limitMs * WALL_TIME_FACTOR, { code: "ERR_SCRIPT_EXECUTION_TIMEOUT" });
  });
  const gathered = async () => {
    if (typeof result.then === "function") return result;
    const items = [];
    for await (const item of result) if (items.push(item) === MAX_YIELDS) break;
    return items.values();
  };
  return Promise.race([gathered(), late]).finally(() => clearTimeout(timer));
}

async function observe({ code, args: sources }, subject, { find }, job, limit) {
  let args;
  try {
    // oxlint-disable-next-line typescript/no-implied-eval -- inputs come as source text, so what is shown is what ran
    args = new Function("_find", `return [${sources.join(", ")}]`)(find);
  } catch (error) {
    return [{ ending: "void", text: `its arguments could not be made (${String(error)})` }];
  }
  const before = args.map((arg) => describe(arg, job));
  const filename = job.underTest ? `${job.root}/${job.underTest.file}` : "";
  const call = compileFunction(`return ${code}`, ["_find", "_args", "subject"], { filename });
  let observation;
  let result;
  try {
    probes.allow(limit.ms);
    const text = within(limit, () => {
      result = call(find, args, subject);
      const isPending = typeof result?.then === "function" || result?.[Symbol.asyncIterator] !== undefined;
      return isPending ? null : describe(result, job, true);
    });
    if (text === null) result = await settled(result, limit.ms);
    observation = { ending: "returned", text: text ?? `awaited ${describe(result, job, true)}` };
  } catch (error) {
    if (isTimeout(error)) return [{ ...HUNG }];
    const message = error instanceof Error ? `${errorName(error)}: ${error.message}` : describe(error, job);
    observation = {
      ending: "raised",
      text: errorName(error),
      message: message.slice(0, 300),
      misuse: MISUSE.test(error?.message),
    };
  }
  if (probes.ranOut) return [{ ...HUNG }];
  probes.allow(Number.POSITIVE_INFINITY);
  const after = args.map((arg) => describe(arg, job)).map((text, at) => (text === before[at] ? null : text));
  if (after.some((text) => text !== null)) observation.args = after;
  if (seen.printed) observation.printed = describe(seen.printed, job);
  return [observation, result];
}

async function play(scenario, modules, job, limit) {
  probes.take();
  const steps = [];
  const results = [];
  let subject;
  for (const instruction of scenario) {
    Object.assign(seen, { attempts: [], printed: "" });
    const [observation, result] = await observe(instruction, subject, modules, job, limit).catch((error) => [
      { ending: "void", text: `its values could not be read (${error})` },
    ]);
    const [attempt] = seen.attempts;
    steps.push(attempt ? { ending: "void", text: `it acts on the world outside (${attempt})` } : observation);
    const { ending } = steps.at(-1);
    if (ending !== "returned" && (instruction.starts || ending !== "raised")) return { steps, ...probes.take() };
    if (instruction.starts) subject = result;
    else observation.receiver = describe(subject, job);
    if (scenario.length > 1 && isData(result) && result !== subject)
      results.push([observation, result, describe(result, job)]);
  }
  for (const [observation, result, atFirst] of results)
    if (describe(result, job) !== atFirst) observation.later = describe(result, job);
  return { steps, ...probes.take() };
}

const isData = (value) => [Array, Object, Map, Set].includes(value?.constructor);

module.exports = { play };
