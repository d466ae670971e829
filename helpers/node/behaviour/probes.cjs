// Counts the statements that run in the watched files. cbc has put a call of `hit` before each.
const LINES = 2 ** 16;
const HITS_PER_LOOK = 256;
const stepsTaken = new Map();
let previous = 0;
let hits = 0;
let deadlineMs = Number.POSITIVE_INFINITY;

const processorMs = () => process.cpuUsage().user / 1000;

const probes = {
  /** The call's time is up. Every statement now throws, so no `catch` can keep it going. */
  ranOut: false,

  /** Limits the next call by the processor's time, which a busy machine does not stretch. */
  allow(limitMs) {
    probes.ranOut = false;
    deadlineMs = processorMs() + limitMs;
  },

  hit(path, line) {
    if (++hits % HITS_PER_LOOK === 0) probes.ranOut = processorMs() > deadlineMs;
    if (probes.ranOut) throw new Error("out of time");
    let steps = stepsTaken.get(path);
    if (!steps) stepsTaken.set(path, (steps = new Map()));
    const step = previous * LINES + line;
    steps.set(step, (steps.get(step) ?? 0) + 1);
    previous = line;
  },

  /** What ran since the last time that this was asked. */
  take() {
    const lines = {};
    const trail = [];
    for (const [path, steps] of stepsTaken) {
      lines[path] = [...new Set([...steps.keys()].map((step) => step % LINES))];
      for (const [step, count] of steps) trail.push(step * 4 + Math.floor(Math.log2(Math.min(count, 8))));
    }
    stepsTaken.clear();
    previous = 0;
    probes.allow(Number.POSITIVE_INFINITY);
    return { lines, trail };
  },
};

module.exports = { probes };
