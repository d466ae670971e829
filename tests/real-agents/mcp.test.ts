// A person's own run of the real Codex, with the MCP server set up as the manual says.
import { appendFileSync, chmodSync, readFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { expect, test } from "vitest";
import { runs } from "../../src/library/queries/queries.js";
import { PACKAGE_ROOT } from "../../src/system/installation.js";
import { runProcess } from "../../src/system/process/process.js";
import { isThorough } from "../support/needs.js";
import { makeProject } from "../support/project.js";
import { environmentFor } from "./environment.js";
import { PROGRAMS } from "./programs.js";

const [, SETTINGS] = /```toml\n([^`]*)/.exec(readFileSync(join(PACKAGE_ROOT, "docs/in-your-agent.md"), "utf8"));

test.runIf(isThorough)("codex verifies in the person's store, with their virtual environment", async () => {
  const project = makeProject({ "cbc.yaml": 'checks: test -f "$VIRTUAL_ENV/pyvenv.cfg"\n', "notes.txt": "" });
  project.write({ "notes.txt": "A note\n" });
  const replies = [{ namespace: "mcp__cbc", tool: "verify", input: {} }, { text: "Done." }];
  const { env, requests } = await environmentFor(project, PROGRAMS.codex.withKey, replies);
  appendFileSync(join(env.HOME, ".codex/config.toml"), SETTINGS);
  const cbc = project.beside("bin/cbc", `#!/bin/sh\nexec node "${PACKAGE_ROOT}/bin/cbc.js" "$@"\n`);
  chmodSync(cbc, 0o755);

  await runProcess({
    argv: ["codex", "exec", "-c", "mcp_servers.cbc.required=true", "-"],
    cwd: project.root,
    env: {
      ...env,
      PATH: dirname(cbc) + delimiter + env.PATH,
      VIRTUAL_ENV: dirname(project.beside("environment/pyvenv.cfg", "")),
    },
    stdin: "Verify the change.",
    timeoutMs: 200_000,
  });

  const recorded = await runs({ env });
  expect(recorded).toMatchObject([{ verdict: "VERIFIED" }]);
  expect(requests.at(-1).body).toContain(recorded[0].run_id);
});
