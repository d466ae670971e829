// Our answer when an agent asks whether it may use a tool.
import { relative, resolve } from "node:path";
import type { AgentTool } from "../../core/agent-spec.js";
import { contains, realPath } from "../../system/files.js";

export interface Rights {
  tools: readonly AgentTool[];
  root: string;
  /** Where the agent's relative paths begin. */
  cwd: string;
  /** A sandbox holds it to the workspace, whatever it names. */
  isolated: boolean;
}

const TOOL_OF_KIND = new Map<string, AgentTool>([
  ["read", "read"],
  ["search", "read"],
  ["edit", "edit"],
  ["delete", "edit"],
  ["move", "edit"],
  ["execute", "shell"],
]);

/** What an agent, or the system, would resolve otherwise than we do: `~`, a URL, and `..`, which may follow a link. */
const AMBIGUOUS_PATH = /^~|^\w+:\/\/|(^|\/)\.\.(\/|$)/;

/** A kind that is not listed, such as `fetch` or `switch_mode`, is refused. */
export function isPermitted(kind: string, paths: readonly string[], { tools, root, cwd, isolated }: Rights): boolean {
  if (kind === "think") return true;
  const tool = TOOL_OF_KIND.get(kind);
  if (!tool || (tool !== "read" && !tools.includes(tool))) return false;
  // The tests that it runs are its own code.
  if (kind === "execute") return isolated;
  // With no sandbox our answer is the only limit, so we must know which files it means.
  if (!isolated && (paths.length === 0 || paths.some((path) => AMBIGUOUS_PATH.test(path)))) return false;
  // In a sandbox, `root` shows the workspace, and our own view of that path would be of the user's checkout.
  const files = paths.map((path) => (isolated ? resolve(cwd, path) : realPath(resolve(cwd, path))));
  const isInGit = (file: string): boolean => /(^|\/)\.git(\/|$)/i.test(relative(root, file));
  return files.every((file) => contains(root, file) && (tool === "read" || !isInGit(file)));
}
