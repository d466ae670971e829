// What a framework can check by itself. Each is judged like a linter, and what it calls an error refutes the change.
import { join } from "node:path";
import { HELPERS } from "../../system/installation.js";
import { quote } from "../../system/process/shell.js";
import type { LintTool } from "./tools.js";

const BUILDERS = "(vite|next|nuxt|astro|ng|nest|react-scripts|craco|vue-cli-service) build";
const buildScript = (programs: string): string => `"build"\\s*:\\s*"[^"]*\\b(${programs})\\b`;

export const FRAMEWORKS: readonly LintTool[] = [
  {
    name: "django",
    kind: "lint",
    reads: /\.(py|html?|txt|xml)$/,
    settings: /^$/,
    sections: { "manage.py": /\bdjango\b/ },
    isWhole: true,
    command: () => `python3 ${quote(join(HELPERS, "python/cbc_django_check.py"))}`,
    refutes: /^error: /,
  },
  {
    name: "build",
    kind: "typecheck",
    reads: /\.([cm]?[jt]sx?|vue|svelte|astro|html|s?css|less|json|svg)$/,
    settings: /^$/,
    // `tsc` alone builds a service if there is something to start. A library's build is its publisher's affair.
    sections: { "package.json": new RegExp(`${buildScript(BUILDERS)}|^(?=[^]*"start"\\s*:)[^]*${buildScript("tsc")}`) },
    isWhole: true,
    // With CI set, react-scripts takes a linter's warning for an error.
    command: () => "CI= NO_COLOR=1 npm run --silent build",
    refutes: /^(?!warning)/i,
    passesByExitCode: true,
  },
];
