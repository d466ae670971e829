import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { PROJECT_FILE } from "../config/project-config.js";
import { detectCommands, projectAt } from "../runners/detect.js";
import type { Detected } from "../runners/runner.js";
import { commitOfCheckout } from "../workspaces/starting-point.js";
import { type Options, withSession } from "./session.js";
import { openSite } from "./site.js";

export interface Initialised {
  store: string;
  file: string;
  /** False if the file was there already. It is never overwritten. */
  written: boolean;
  checks: Detected[];
}

/** Creates the store, and writes a cbc.yaml that lists the checks found in the project. */
export function init(options: Options & { repository?: string } = {}): Promise<Initialised> {
  return withSession({ ...options, isolation: "off" }, async (session) => {
    const { checkout, shadow, repository } = await openSite(session, options.repository ?? ".");
    const checks = await detectCommands(await projectAt(repository, (await commitOfCheckout(shadow)).commit), "");
    const file = join(checkout.root, PROJECT_FILE);
    const written = !existsSync(file);
    if (written) writeFileSync(file, template(checks));
    return { store: session.home, file, written, checks };
  });
}

function template(checks: readonly Detected[]): string {
  const listed =
    checks.length > 0
      ? stringify({ checks: checks.map(({ command, cwd }) => (cwd ? { command, cwd } : { command })) })
      : "# checks:\n#   - command: make test\n";
  return `# How cbc judges changes to this repository. It is read from a change's base, so commit it.

# Each check runs in a clean checkout. It may also have a name, cwd, env, timeout_seconds,
# and paths: globs outside which a change does not need it.
${listed}
# Installs the dependencies, with the network, for a tree whose lockfiles are not your checkout's.
# setup: npm ci
# Runs in each tree before its checks.
# build: npm run build

# Ignored files that the checks need. Installed packages and generated sources are found unasked.
# carry: [.env.test]

# policy:
#   # A change to any of these waits for a person.
#   protected_paths: [migrations]
#   large_diff_lines: 400
`;
}
