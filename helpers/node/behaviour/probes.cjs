// Counts the statements that run in the watched files. cbc has put a call of `hit` before each.
const LINES = 2 ** 16;
const stepsTaken = new Map();
let previous = 0;

const probes = {
  hit(path, line) {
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
    return { lines, trail };
  },
};

module.exports = { probes };
