// A tree's environment is the checkout's, with the packages that the change touches at that tree's versions. So it keeps
// the interpreter, and the test tools that no manifest names.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { groupBy, unique } from "../../core/collections.js";
import { jsonIn } from "../../core/json.js";
import { ancestry, folderOf, joinPath, nameOf, relativeTo } from "../../core/paths.js";
import { SetupError } from "../../core/ports/workspace.js";
import { HELPERS } from "../../system/installation.js";
import { quote } from "../../system/process/shell.js";
import { type Ecosystem, entriesOf, type InstallJob, type Pin } from "./ecosystem.js";
import { pinsIn } from "./python-pins.js";

const HELPER = `python3 ${quote(join(HELPERS, "python/cbc_environment.py"))}`;
const LOCKFILES = ["uv.lock", "poetry.lock", "pdm.lock"];
const MANIFEST = /(^|\/)(pyproject\.toml|setup\.(py|cfg)|[\w.-]*requirements([\w.-]*|\/[^/]+)\.txt)$/;

export const python: Ecosystem = {
  source: "module.py",
  isPinFile: (path) => MANIFEST.test(path) || LOCKFILES.includes(nameOf(path)),
  pinsIn,
  takes: (path) => path.endsWith(".whl"),
  settings: {
    files: [".config/pip/pip.conf", ".pip/pip.conf", ".config/uv/uv.toml", ".netrc"],
    variables: /^(PIP|UV)_(\w*INDEX\w*|FIND_LINKS|CONFIG_FILE|TRUSTED_HOST|(CLIENT_)?CERT)$/,
  },

  async folderOf({ files }, path) {
    const own = folderOf(path).replace(/(^|\/)requirements$/, "");
    return ancestry(own).find((folder) => LOCKFILES.some((name) => files.includes(joinPath(folder, name)))) ?? own;
  },

  async install(job) {
    const { cwds, folder, names, pins, kept, scratch, project, download, build } = job;
    if (job.commands.some((command) => /env\/bin\//.test(command)))
      throw new SetupError("a check names the checkout's environment by its path", "");
    const [virtualEnv, request] = [join(kept, "venv"), join(scratch, "request.json")];
    const pinned = unique(pins.map(({ name }) => name));
    writeFileSync(request, JSON.stringify({ folder: virtualEnv, changed: [...names], pinned }));
    await build(`${HELPER} clone ${quote(request)}`, { cwd: cwds[0] });

    const { requirements, constraints } = listsFor(job);
    const [wanted, limits] = [join(scratch, "requirements.txt"), join(scratch, "constraints.txt")];
    writeFileSync(wanted, [...indexOptions(job), ...requirements].join("\n"));
    writeFileSync(limits, constraints.join("\n"));
    const interpreter = quote(join(virtualEnv, "bin/python"));
    const pip = `${interpreter} -m pip --version >/dev/null 2>&1 || ${interpreter} -m ensurepip\n${interpreter} -m pip install`;
    const installer = project.files.includes(joinPath(folder, "uv.lock"))
      ? `uv pip install --python ${interpreter}`
      : pip;
    // To build a package from its source is to run its code.
    if (requirements.length > 0)
      await download(`${installer} --only-binary :all: -r ${quote(wanted)} -c ${quote(limits)}`);
    return { virtualEnvs: Object.fromEntries(cwds.map((cwd) => [cwd, virtualEnv])) };
  },

  checkout: {
    replaced: /^\.[tn]ox$/,
    isBuiltOn: true,
    async versions(_, __, run) {
      const listed = jsonIn((await run(`${HELPER} list`)).trim().split("\n").at(-1) ?? "");
      return new Map(entriesOf(listed).map(([name, version]) => [name, [String(version)]]));
    },
    commands({ files }, { folder, after, names }) {
      const has = (name: string): boolean => files.includes(joinPath(folder, name));
      if (has("uv.lock")) return { user: "uv sync", setup: "uv sync --frozen" };
      if (has("poetry.lock"))
        return { user: "poetry sync", setup: "POETRY_VIRTUALENVS_IN_PROJECT=true poetry install" };
      const file = (after.find(({ name }) => names.has(name)) ?? after[0])?.file ?? "";
      const user = `pip install ${file.endsWith(".txt") ? `-r ${quote(relativeTo(folder, file))}` : "-e ."}`;
      return { user, setup: `python3 -m venv .venv && .venv/bin/${user}` };
    },
  },
};

/** A list, such as that for the docs, is left out if the user has installed less than half of it. */
function listsFor({ pins, before, names, installed }: InstallJob): { requirements: string[]; constraints: string[] } {
  const isUsed = ({ group }: Pin): boolean => {
    const old = before.filter((pin) => pin.group === group && pin.name !== "");
    return group !== undefined && old.filter(({ name }) => installed.has(name)).length >= old.length / 2;
  };
  const [requirements, constraints]: [string[], string[]] = [[], []];
  for (const [name, own] of groupBy(
    pins.filter((pin) => pin.name !== ""),
    (pin) => pin.name,
  )) {
    const used = own.filter(isUsed);
    const exact = unique(own.flatMap((pin) => (pin.group === undefined || isUsed(pin) ? (pin.version ?? []) : [])));
    // A lockfile may have a version for each range of Pythons. The newest that fits is this one's.
    const [lowest, ...higher] = exact.sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
    if (lowest) constraints.push(higher.length > 0 ? `${name}>=${lowest},<=${higher.at(-1)}` : `${name}==${lowest}`);
    if (!names.has(name)) continue;
    if (used.length > 0) requirements.push(...used.map(({ detail }) => detail));
    else if (installed.has(name)) requirements.push(own.find(({ group }) => group)?.detail ?? name);
  }
  return { requirements, constraints };
}

/** As the base has them, in a requirements file or a lockfile. */
function indexOptions({ before, pins, names }: InstallJob): string[] {
  const indexes = pins
    .filter(({ name, detail }) => names.has(name) && detail === "index")
    .flatMap(({ source }) => source ?? []);
  return unique([
    ...before.flatMap(({ name, detail }) => (name === "" ? detail : [])),
    ...unique(indexes).map((url, at) => `--${at > 0 ? "extra-" : ""}index-url ${url}`),
  ]);
}
