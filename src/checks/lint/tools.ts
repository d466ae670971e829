// The linters, type checkers and frameworks that are detected. One is used only where the project has settings for it.
import { join } from "node:path";
import { unique } from "../../core/collections.js";
import { kindOf } from "../../core/file-kind.js";
import { HELPERS } from "../../system/installation.js";
import { quote } from "../../system/process/shell.js";

export interface LintInput {
  /** The changed files that are still there, relative to the tool's folder. Empty asks for the whole folder. */
  files: readonly string[];
  /** Every file below that folder. */
  tree: readonly string[];
  /** The text of the tool's settings. */
  settings: string;
}

export interface LintTool {
  name: string;
  kind: "lint" | "typecheck";
  reads: RegExp;
  /** The names of the files that are its own settings. */
  settings: RegExp;
  /** Files that it shares with other tools, each with what marks its own section. */
  sections?: Readonly<Record<string, RegExp>>;
  /** It follows imports, so a change to one file can make it report on another. */
  isWhole?: boolean;
  /** For `sh`, where `$CBC_CACHE` is a folder that lasts. */
  command(input: LintInput): string;
  /** Output which shows that it gave up, whatever diagnostics it printed. */
  gaveUp?: RegExp;
  /** It prints the path of each file that it read, on a line of its own. */
  listsFiles?: boolean;
  /** Set for a framework's own check: the diagnostics that refute a change. So does a new failure with none. */
  refutes?: RegExp;
  /** What it prints matters only if it fails. */
  passesByExitCode?: boolean;
}

const PYTHON = /\.pyi?$/;
const JAVASCRIPT = /\.([cm]?[jt]sx?|vue)$/;

const targets = (files: readonly string[]): string => files.map((path) => quote(`./${path}`)).join(" ") || ".";

/** mypy must be told what to read, unless its settings do. Tests and scripts often repeat a module's name, which stops it. */
function mypyTargets({ settings, tree }: LintInput): string {
  if (/^\s*(files|packages|modules)\s*=/m.test(settings)) return "";
  const shipped = tree.filter((path) => PYTHON.test(path) && kindOf(path) === "shipped");
  const tops = unique(shipped.map((path) => path.split("/")[0] ?? path));
  return `--exclude '/setup\\.py$' ${targets(tops.filter((top) => !tops.includes(`${top}i`)))}`;
}

/** Settings that only refer to others check nothing themselves. `tsc --build` would write beside the dependencies. */
function tscProjects({ settings }: LintInput): string[] {
  const referred = [...settings.matchAll(/"path"\s*:\s*"([^"]+)"/g)].map(([, path = ""]) => path);
  return /"files"\s*:\s*\[\s*\]/.test(settings) && referred.length > 0 ? referred : ["."];
}

export const TOOLS: readonly LintTool[] = [
  {
    name: "ruff",
    kind: "lint",
    reads: PYTHON,
    settings: /^\.?ruff\.toml$/,
    sections: { "pyproject.toml": /^\[tool\.ruff\b/m },
    command: ({ files }) => `ruff check --no-fix --no-cache --force-exclude --output-format concise ${targets(files)}`,
  },
  {
    name: "flake8",
    kind: "lint",
    reads: /\.py$/,
    settings: /^\.flake8$/,
    sections: { "setup.cfg": /^\[flake8\]/m, "tox.ini": /^\[flake8\]/m },
    command: ({ files }) => `flake8 --format=default ${targets(files)}`,
  },
  {
    name: "mypy",
    kind: "typecheck",
    reads: PYTHON,
    settings: /^\.?mypy\.ini$/,
    sections: { "pyproject.toml": /^\[+tool\.mypy\b/m, "setup.cfg": /^\[mypy\b/m },
    isWhole: true,
    command: (input) => `mypy --no-pretty --no-color-output --cache-dir="$CBC_CACHE/mypy$PWD" ${mypyTargets(input)}`,
    gaveUp: /errors prevented further checking/,
  },
  {
    name: "pyright",
    kind: "typecheck",
    reads: PYTHON,
    settings: /^pyrightconfig\.json$/,
    sections: { "pyproject.toml": /^\[tool\.pyright\b/m },
    isWhole: true,
    command: () => "pyright",
  },
  {
    name: "eslint",
    kind: "lint",
    reads: JAVASCRIPT,
    settings: /^(eslint\.config\.[cm]?[jt]s|\.eslintrc(\.\w+)?)$/,
    sections: { "package.json": /"eslintConfig"/ },
    command: ({ files }) => `eslint --no-color ${targets(files)}`,
  },
  {
    name: "oxlint",
    kind: "lint",
    reads: JAVASCRIPT,
    settings: /^(\.oxlintrc\.jsonc?|oxlint\.config\.ts)$/,
    command: ({ files }) => `oxlint --format unix ${targets(files)}`,
  },
  {
    name: "biome",
    kind: "lint",
    reads: JAVASCRIPT,
    settings: /^biome\.jsonc?$/,
    command: ({ files }) =>
      `biome lint --reporter=github --max-diagnostics=none --no-errors-on-unmatched ${targets(files)}`,
  },
  {
    name: "tsc",
    kind: "typecheck",
    reads: /\.[cm]?[jt]sx?$/,
    settings: /^tsconfig\.json$/,
    isWhole: true,
    command: (input) =>
      tscProjects(input)
        .map(
          (project, index) =>
            `tsc --project ${quote(project)} --noEmit --pretty false --listFiles --incremental --tsBuildInfoFile "$CBC_CACHE/tsc$PWD/${index}.tsbuildinfo" || failed=$?; `,
        )
        .join("")
        .concat("exit $((failed))"),
    gaveUp: /^(error TS|\S*tsconfig[\w.]*\.json\(\d+,\d+\): error)/m,
    listsFiles: true,
  },
  { name: "go vet", kind: "lint", reads: /\.go$/, settings: /^go\.mod$/, isWhole: true, command: () => "go vet ./..." },
  {
    name: "clippy",
    kind: "lint",
    reads: /\.rs$/,
    settings: /^\.?clippy\.toml$/,
    sections: { "Cargo.toml": /^\[(workspace\.)?lints\.clippy\]/m },
    isWhole: true,
    command: () => 'cargo clippy --all-targets --message-format short --target-dir "$CBC_CACHE/clippy"',
  },
];

/** An application has something to start, or a site that Vite builds. A library's build is left to its publisher. */
const BUILDS_APPLICATION =
  /^(?=[^]*"(start|preview|serve)"\s*:\s*")[^]*"build"\s*:\s*"|"build"\s*:\s*"[^"]*\bvite build\b/;
const NO_TELEMETRY =
  "NEXT_TELEMETRY_DISABLED=1 NUXT_TELEMETRY_DISABLED=1 ASTRO_TELEMETRY_DISABLED=1 NG_CLI_ANALYTICS=false";

/** What a framework can check by itself. What it calls an error refutes the change. */
export const FRAMEWORKS: readonly LintTool[] = [
  {
    name: "django checks",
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
    sections: { "package.json": BUILDS_APPLICATION },
    isWhole: true,
    // With CI set, react-scripts takes a linter's warning for an error.
    command: () => `CI= NO_COLOR=1 ${NO_TELEMETRY} npm run --silent build`,
    refutes: /^(?!warning)/i,
    passesByExitCode: true,
  },
];
