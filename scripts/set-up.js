// Makes a fresh clone ready: installs what is missing, then builds. `--tests` and `--agents` add what those suites need.
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

const succeeds = (program, args, options) =>
  spawnSync(program, args, { stdio: ["ignore", 2, 2], ...options }).status === 0;

/** Installs unless the folder already holds what this list of packages asks for. */
function once(list, folder, install) {
  const stamp = join(folder, ".installed-from");
  const wanted = readFileSync(list, "utf8");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === wanted) return true;
  if (!install()) return false;
  writeFileSync(stamp, wanted);
  return true;
}

function nodeTools(name) {
  const folder = join(".tools", name);
  return once(`tests/tools/${name}/package.json`, folder, () => {
    cpSync(`tests/tools/${name}`, folder, { recursive: true });
    return succeeds("npm", ["install", "--no-audit", "--no-fund", "--no-package-lock"], { cwd: folder });
  });
}

function pythonTools() {
  const list = "tests/tools/requirements.txt";
  const install = () =>
    succeeds("python3", ["-m", "venv", ".tools/python"]) &&
    succeeds(".tools/python/bin/pip", ["install", "--quiet", "-r", list]);
  if (!once(list, ".tools/python", install))
    console.error("Python's test tools could not be installed; the tests that need them will be skipped.");
  return true;
}

const ready =
  once("package-lock.json", "node_modules", () =>
    succeeds("npm", ["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"]),
  ) &&
  succeeds(process.execPath, ["scripts/build.js"]) &&
  (!process.argv.includes("--tests") || (nodeTools("runners") && pythonTools())) &&
  (!process.argv.includes("--agents") || nodeTools("agents"));
process.exitCode = ready ? 0 : 1;
