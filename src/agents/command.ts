import { dirname, isAbsolute } from "node:path";
import type { AgentSpec } from "../core/agent-spec.js";
import { UsageError } from "../core/errors.js";
import type { AgentReport } from "../core/ledger/events.js";
import type { Agent, Assignment } from "../core/ports/agent.js";
import type { Command, Exit } from "../core/ports/workspace.js";
import { firstLine } from "../core/text.js";
import { contains, isFile, readUntrusted, realPath } from "../system/files.js";
import { findProgram } from "../system/process/process.js";
import { isInterpreter, simpleCommands } from "../system/process/shell.js";
import { installationOf, pickVariables } from "../system/toolchains.js";
import { secretsAt } from "./login.js";
import { PURPOSES, type SecretListener, timeoutOf, type Variables } from "./program.js";
import { reportOf, reportOfLastMessage } from "./report.js";

/** From sysexits.h, and the shell's own code for a program that it cannot find. */
const EX_TEMPFAIL = 75;
const EX_NOPERM = 77;
const NOT_FOUND = 127;
const MAX_REPLY_CHARS = 1_000_000;

/** Any program: it reads the prompt on standard input and edits the current folder. */
export function commandAgent(spec: AgentSpec, variables: Variables, onSecrets: SecretListener): Agent {
  const commandFor = shellCommandOf(spec, variables, onSecrets);

  return (assignment) =>
    assignment.workspaces.use(PURPOSES[assignment.role], assignment.parent, async (workspace) => {
      let reply = "";
      const exit = await workspace.run({
        ...commandFor(assignment),
        stdin: assignment.prompt,
        timeoutMs: timeoutOf(spec.limits),
        signal: assignment.signal,
        // Standard error is for its own notes, and is no part of an answer.
        onLine(line) {
          if (reply.length < MAX_REPLY_CHARS) reply += `${line}\n`;
        },
      });
      if (exit.code === NOT_FOUND) {
        throw new UsageError(
          `the agent's command could not be run: ${firstLine(exit.output)}`,
          "Give the program by its absolute path, or put it on PATH.",
        );
      }
      return { report: reportAfter(exit), transcript: exit.output, reply, ...(await workspace.snapshot()) };
    });
}

/** How an agent that the operator gives as a shell command is started. */
export function shellCommandOf(
  { name, command, passEnv, expose }: AgentSpec,
  variables: Variables,
  onSecrets: SecretListener,
): (assignment: Assignment) => Omit<Command, "timeoutMs"> {
  if (!command) {
    throw new UsageError(
      `the agent "${name}" has no command`,
      `Give one with --agent-command, or as agents.${name}.command in your config.yaml.`,
    );
  }
  const reads = [...filesOfProgram(command), ...installationOfProgram(command, variables), ...expose];
  return ({ contract, role, attempt, lane }) => {
    // Its login is among what is exposed.
    onSecrets(secretsAt(expose));
    const own = { CBC_ROLE: role, CBC_ATTEMPT: `${attempt}`, CBC_LANE: `${lane}` };
    return {
      argv: ["/bin/sh", "-c", command],
      cwd: contract.folder,
      env: { ...pickVariables(variables, (variable) => passEnv.includes(variable)), ...own },
      network: true,
      reads,
    };
  };
}

function reportAfter({ code, ending, output }: Exit): AgentReport {
  if (code === 0) return reportOfLastMessage(output);
  if (ending === "stopped") return reportOf("timed_out", output);
  const outcome = code === EX_TEMPFAIL ? "no_capacity" : code === EX_NOPERM ? "unauthenticated" : "crashed";
  return reportOf(outcome, output.trim() || `it exited with status ${code}`);
}

/** What the agent is made of, as far as we can see: its command, its script and its variables. */
export function textOfCommand({ command = "", passEnv }: AgentSpec, variables: Variables): string {
  const scripts = filesOfProgram(command).map((file) => readUntrusted(realPath(file), MAX_REPLY_CHARS));
  return [command, ...scripts, ...passEnv.map((name) => variables[name] ?? "")].join("\n");
}

/** The program and its script are the agent itself, so a sandbox must show them. */
function filesOfProgram(command: string): string[] {
  const [program = "", script = ""] = simpleCommands(command)[0]?.words ?? [];
  return [program, ...(isInterpreter(program) ? [script] : [])].filter((word) => isAbsolute(word) && isFile(word));
}

/** Installers put a link on PATH, and the program with its libraries elsewhere. */
function installationOfProgram(command: string, { PATH, HOME = "/" }: Variables): string[] {
  const [name = ""] = simpleCommands(command)[0]?.words ?? [];
  const found = name.includes("/") ? null : findProgram(name, PATH);
  if (!found) return [];
  const installation = installationOf(dirname(realPath(found)), realPath(HOME));
  return contains(installation, realPath(HOME)) ? [] : [installation];
}
