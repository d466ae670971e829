// The files through which a repository instructs a coding agent: rules, commands, skills, subagents, hooks and MCP settings.
import type { AgentProgramName } from "./agent-spec.js";

/** Each program that cbc can run declares the file that holds a project's instructions, and its folder of settings. */
const PROGRAMS: Record<
  Exclude<AgentProgramName, "acp" | "command" | "replay">,
  { instructions: string; folder: string }
> = {
  codex: { instructions: "AGENTS.md", folder: ".codex" },
  claude: { instructions: "CLAUDE.md", folder: ".claude" },
  gemini: { instructions: "GEMINI.md", folder: ".gemini" },
};

/** These go into the prompt, whichever program runs. */
export const INSTRUCTION_FILES: readonly string[] = Object.values(PROGRAMS).map(({ instructions }) => instructions);

/** In lower case, since a file system may ignore case. Each is a file or a folder, at any depth. */
const NAMES: readonly string[] = [
  ...Object.values(PROGRAMS).flatMap(({ instructions, folder }) => [instructions.toLowerCase(), folder]),
  ..."agent.md skill.md program.md qwen.md warp.md crush.md copilot-instructions.md".split(" "),
  ...".mcp.json mcp.json opencode.json opencode.jsonc .aider.conf.yml .roomodes .goosehints .rules".split(" "),
  ...".cursorrules .windsurfrules .clinerules .roorules".split(" "),
  ...".agent .agents .aiassistant .amazonq .augment .claude-plugin .cline .continue .cursor .devin .factory".split(" "),
  ...".goose .junie .kilocode .kiro .opencode .openhands .qwen .roo .trae .windsurf".split(" "),
  ..."agents chatmodes hooks instructions prompts skills".split(" ").map((folder) => `.github/${folder}`),
];

export function instructsAgent(path: string): boolean {
  // `AGENTS.override.md` and `CLAUDE.local.md` are variants of the plain name.
  const plain = `/${path.toLowerCase().replace(/\.\w+\.md$/, ".md")}/`;
  return NAMES.some((name) => plain.includes(`/${name}/`));
}
