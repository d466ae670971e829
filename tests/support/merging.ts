// A project whose suite is every script in tests/, for tests that merge several changes.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as cbc from "../../src/index.js";
import { shellProject } from "./shell-project.js";

/** Adds a script that prints its name, and a test of it. */
export const feature = (name) =>
  `echo 'echo ${name}' > ${name}.sh; echo '[ "$(sh ${name}.sh)" = ${name} ]' > tests/${name}.sh`;
/** Adds a line at the end of menu.sh, which conflicts with any other, and a test of it. */
export const menuItem = (name) =>
  `echo 'echo ${name}' >> menu.sh; echo 'sh menu.sh | grep -q ${name}' > tests/${name}.sh`;

export const FILES = {
  "add.sh": "echo $(($1 + $2))\n",
  "menu.sh": "echo home\n",
  "suite.sh": 'for test in tests/*.sh; do sh "$test" || exit 1; done\n',
  "cbc.yaml": "checks: sh suite.sh\n",
};

export function mergingProject() {
  const project = shellProject({}, FILES);
  const options = { ...project.options, verify: [], by: "ada" };
  const submit = async (goal, script, more) =>
    (await project.submit(script, undefined, { goal, verify: [], intent: "change", ...more })).task_id;
  return {
    ...project,
    options,
    submit,
    show: (id) => cbc.show(id, options),
    merge: async (ids, more) => (await cbc.merge(ids, { ...options, ...more })).tasks,
    /** Has each script's change made and approved, all on one base. */
    async accepted(...scripts) {
      const ids = [];
      for (const script of scripts) ids.push(await submit(`Task ${ids.length + 1}`, script));
      await project.drain();
      for (const id of ids) await cbc.approve(id, options);
      return ids;
    },
    /** Every commit that the branch has been at, oldest first. */
    tipsOf: (branch) =>
      readFileSync(join(project.root, ".git/logs/refs/heads", branch), "utf8")
        .trim()
        .split("\n")
        .map((line) => line.split(" ")[1]),
  };
}
