export interface LintDiagnostic {
  /** As the tool printed it, until it is placed in the repository. */
  path: string;
  line: number;
  message: string;
}

const ON_ONE_LINE = [
  // tsc
  /^(?<path>\S.*?)\((?<line>\d+),\d+\): (?<message>.+)$/s,
  // GitHub's annotations, which Biome can print
  /^::(?:error|warning) title=(?<rule>[^,]*),file=(?<path>.{1,4096}?),line=(?<line>\d+)\b.*?::(?<message>.+)$/s,
  // Ruff, Flake8, mypy, Pyright, oxlint, go vet, Clippy and most compilers
  /^\s*(?:vet: )?(?<path>[^\s:>][^:]*?\.\w+):(?<line>\d+)(?::\d+)*(?::| -)? +(?<message>\S.*)$/s,
];
/** Ruff and rustc name the place below the message, and ESLint names the file above its list. */
const PLACE_BELOW = /^\s*(?:-->|[╭,][─-]+\[) ?(?<path>.+?):(?<line>\d+):\d+\]?$/;
const LISTED = /^\s+(?<line>\d+):\d+\s+(?<message>(?:error|warning)\s.*)$/s;

/** The diagnostics in what a linter or type checker printed. */
export function parseDiagnostics(output: string): LintDiagnostic[] {
  const diagnostics: LintDiagnostic[] = [];
  let heading = "";
  let previous = "";
  for (const row of output.split(/\r?\n/)) {
    const found = [PLACE_BELOW, LISTED, ...ON_ONE_LINE].map((form) => form.exec(row)?.groups).find(Boolean);
    if (found) {
      const message = [found.message ?? previous, found.rule ?? ""]
        .join(" ")
        .replace("[*] ", "")
        .replace(/\s+/g, " ")
        .trim();
      if (!/^(note|information|help):/.test(message))
        diagnostics.push({ path: found.path ?? heading, line: Number(found.line), message });
    } else if (/^\S/.test(row)) heading = row.trim();
    previous = row;
  }
  return diagnostics;
}
