import { dirname } from "node:path";
import type { AgentSpec } from "../core/agent-spec.js";
import { UsageError } from "../core/errors.js";
import { jsonIn } from "../core/json.js";
import type { Agent } from "../core/ports/agent.js";
import type { Command, Exit } from "../core/ports/workspace.js";
import { realPath } from "../system/files.js";
import { findProgram } from "../system/process/process.js";
import { installationOf, pickVariables } from "../system/toolchains.js";
import { copyLogin, loginFolder } from "./login.js";
import { type AgentProgram, PURPOSES, timeoutOf, type Variables } from "./program.js";
import { reportOf } from "./report.js";

/** How long a program may linger after its last word. Some never exit. */
const GRACE_MS = 3000;

/** Runs a coding agent's own program in a workspace, with its login and nothing else of the user's. */
export function headlessAgent(program: AgentProgram, spec: AgentSpec, variables: Variables): Agent {
  const found = findProgram(spec.executable ?? program.name, variables.PATH);
  if (!found) {
    throw new UsageError(
      `the agent program "${spec.executable ?? program.name}" was not found`,
      `Install it (${program.install}), or choose another with --agent.`,
    );
  }
  const executable = realPath(found);
  const isOwn = (name: string): boolean =>
    name === program.login.variable ||
    spec.passEnv.includes(name) ||
    program.takes(name, loginFolder(program.login, variables));

  return (assignment) =>
    assignment.workspaces.use(PURPOSES[assignment.role], assignment.parent, async (workspace) => {
      // Without a sandbox the login stays where it is: on macOS it is in the keychain, under that folder's name.
      const login = workspace.isolated ? copyLogin(program.login, variables, workspace.scratch) : null;
      const confined: Omit<Command, "argv"> = {
        cwd: assignment.contract.folder,
        env: { ...pickVariables(variables, isOwn), ...login?.env },
        network: true,
        reads: [installationOf(dirname(executable), realPath(variables.HOME ?? "/")), ...spec.expose],
        timeoutMs: timeoutOf(spec.limits),
        signal: assignment.signal,
      };
      const probe = (args: readonly string[]): Promise<Exit> =>
        workspace.run({ ...confined, argv: [executable, ...args] });
      const { args, env, writes } = await program.launch({ spec, assignment, workspace, probe });

      const reader = program.reader();
      const lingering = new AbortController();
      let grace: NodeJS.Timeout | undefined;
      const exit = await workspace.run({
        ...confined,
        argv: [executable, ...args],
        env: { ...env, ...confined.env },
        writes,
        stdin: assignment.prompt,
        signal: AbortSignal.any([assignment.signal, lingering.signal]),
        onLine(line) {
          if (reader.take(jsonIn(line))) grace ??= setTimeout(() => lingering.abort(), GRACE_MS);
        },
      });
      clearTimeout(grace);
      login?.giveBack();

      const lastWords = exit.output.trim().split("\n").slice(-5).join("\n") || `it exited with status ${exit.code}`;
      const report =
        reader.report(exit) ??
        reportOf(exit.ending === "stopped" ? "timed_out" : "crashed", lastWords, {
          usage: reader.usageSoFar?.() ?? null,
        });
      if (report.usage?.cost_usd && program.isMetered?.(variables) === false) report.usage.notional = true;
      return { report, transcript: exit.output, reply: reader.reply(), ...(await workspace.snapshot()) };
    });
}
