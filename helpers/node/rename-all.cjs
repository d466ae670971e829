// Makes a list of renames, all or none. It is a process of its own, so that it ends its work even if cbc is killed.
// What is done shows on the disk, so after a power cut a second call goes on from there.
const fs = require("node:fs");

const statsOf = (path) => {
  try {
    return fs.lstatSync(path);
  } catch {
    return null;
  }
};

/** Changes when somebody edits the file. */
function stampOf(path) {
  const stats = statsOf(path);
  if (!stats) return null;
  return stats.isDirectory() ? "folder" : `${stats.mode} ${stats.size} ${stats.mtimeMs} ${stats.ino}`;
}

/** A step either moves a file out of the checkout, and then has that file's `stamp`, or moves one in. */
const isDone = ({ from, to, stamp }) => (stamp ? statsOf(to) !== null : statsOf(from) === null);

/**
 * `outcome` is "done"; "undone" where a step failed and all is as it was; or "partial". A second call never undoes
 * anything, since the files that are in place may have been edited meanwhile.
 */
function renameAll(steps, rename = fs.renameSync) {
  const isFirstCall = !steps.some(isDone);
  try {
    for (const { from, to, stamp } of steps.filter((step) => !isDone(step))) {
      if (stamp ? stampOf(from) !== stamp : statsOf(to)) throw new Error(`${stamp ? from : to} has changed meanwhile`);
      rename(from, to);
    }
    return { outcome: "done" };
  } catch ({ message: problem }) {
    return { outcome: isFirstCall && undo(steps, rename) ? "undone" : "partial", problem };
  }
}

function undo(steps, rename) {
  try {
    for (const { from, to } of steps.filter(isDone).reverse()) rename(to, from);
    return true;
  } catch {
    return false;
  }
}

function removeEmpty(folders) {
  for (const folder of folders) {
    try {
      fs.rmdirSync(folder);
    } catch {
      // It holds other files.
    }
  }
}

function main(planFile) {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => {});
  const { steps, emptied, staging } = JSON.parse(fs.readFileSync(planFile, "utf8"));
  const result = renameAll(steps);
  if (result.outcome === "done") removeEmpty(emptied);
  fs.rmSync(planFile);
  if (result.outcome !== "partial") fs.rmSync(staging, { recursive: true, force: true });
  process.stdout.on("error", () => {}).write(JSON.stringify({ ...result, staging }));
}

if (require.main === module) main(process.argv[2]);
module.exports = { renameAll };
