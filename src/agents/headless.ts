import { dirname } from "node:path";
import type { AgentSpec } from "../core/agent-spec.js";
import { UsageError } from "../core/errors.js";
import { jsonIn } from "../core/json.js";
import type { Agent, Turn } from "../core/ports/agent.js";
import type { Command, Exit } from "../core/ports/workspace.js";
import { secretsAmong } from "../core/secrets/known.js";
import { realPath } from "../system/files.js";
import { findProgram } from "../system/process/process.js";
import { installationOf, pickVariables } from "../system/toolchains.js";
import { copyLogin, credentialFiles, loginFolder, secretsAt, variablesFor } from "./login.js";
import {
  type AgentProgram,
  GRACE_MS,
  type LaunchSettings,
  PURPOSES,
  type SecretListener,
  timeoutOf,
  type Variables,
} from "./program.js";
import { lastWordsOf, reportOf } from "./report.js";

/** Runs a coding agent's own program in a workspace, with its login and nothing else of the user's. */
export function headlessAgent(
  program: AgentProgram,
  spec: AgentSpec,
  variables: Variables,
  onSecrets: SecretListener,
): Agent {
  const found = findProgram(spec.executable ?? program.name, variables.PATH);
  if (!found) {
    throw new UsageError(
      `the agent program "${spec.executable ?? program.name}" was not found`,
      `Install it (${program.install}), or choose another with --agent.`,
    );
  }
  const executable = realPath(found);
  const folder = loginFolder(program.login, variables);
  const available = variablesFor(program.login, variables);
  const own = pickVariables(
    available,
    (name) => name === program.login.variable || spec.passEnv.includes(name) || program.takes(name, available, folder),
  );

  return (assignment) =>
    assignment.workspaces.use(PURPOSES[assignment.role], assignment.parent, async (workspace) => {
      const { signal } = assignment;
      const outside = await program.outsideLogin?.({ variables: available, folder, workspace, signal });
      const env = { ...own, ...outside?.env };
      const reads = outside?.reads ?? [];
      // Read again afterwards, since a token may have been refreshed.
      const learnSecrets = (): void =>
        onSecrets([...secretsAmong(env), ...secretsAt([...credentialFiles(program.login, variables), ...reads])]);
      learnSecrets();
      // Without a sandbox the login stays where it is: on macOS it is in the keychain, under that folder's name.
      const login = workspace.isolated ? await copyLogin(program.login, variables, workspace.scratch, onSecrets) : null;
      const turn = await runProgram(
        program,
        executable,
        { spec, assignment, workspace },
        {
          cwd: assignment.contract.folder,
          env: { ...env, ...login?.env },
          network: true,
          reads: [installationOf(dirname(executable), realPath(variables.HOME ?? "/")), ...reads, ...spec.expose],
          timeoutMs: timeoutOf(spec.limits),
          signal,
        },
      ).finally(() => login?.close());
      learnSecrets();

      const { usage } = turn.report;
      if (usage?.cost_usd && program.isMetered?.(env) === false) usage.notional = true;
      return { ...turn, ...(await workspace.snapshot()) };
    });
}

async function runProgram(
  program: AgentProgram,
  executable: string,
  settings: Omit<LaunchSettings, "probe">,
  confined: Omit<Command, "argv">,
): Promise<Omit<Turn, "tree">> {
  const { assignment, workspace } = settings;
  const probe = (args: readonly string[]): Promise<Exit> => workspace.run({ ...confined, argv: [executable, ...args] });
  const { args, env, writes } = await program.launch({ ...settings, probe });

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

  const report =
    reader.report(exit) ??
    reportOf(exit.ending === "stopped" ? "timed_out" : "crashed", lastWordsOf(exit), {
      usage: reader.usageSoFar?.() ?? null,
    });
  return { report, transcript: exit.output, reply: reader.reply() };
}
