import type { Located } from "../../core/behaviour/outline.js";
import { joinPath, relativeTo } from "../../core/paths.js";
import { lastLine } from "../../core/text.js";
import { type Finding, finding } from "../../core/verdict/finding.js";
import { projectAt } from "../../runners/detect.js";
import { byEnvironment, crossHairIn } from "../behaviour/call-session.js";
import type { CheckContext, StepResult } from "../check.js";

export const CROSSHAIR = "crosshair";
const SECONDS_EACH = 5;

/** Has the project's own CrossHair look for inputs that break the conditions of these Python definitions. */
export async function runCrossHair(context: CheckContext, definitions: readonly Located[]): Promise<StepResult> {
  const { repository, workspaces, candidate, signal } = context;
  const project = await projectAt(repository, candidate.commit);
  const findings: Finding[] = [];
  const logs: string[] = [];
  for (const [environment, own] of byEnvironment(context, definitions, ({ path }) => path)) {
    const { cwd } = environment.check;
    const places = own.map(
      ({ path, definition }) => `${environment.dialect.crossHairModule?.(cwd, path)}.${definition.name}`,
    );
    const args = ["check", `--per_condition_timeout=${SECONDS_EACH}`, ...places];
    const { code, output, root } = await workspaces.use("check", candidate.commit, async (workspace) => ({
      root: workspace.root,
      ...(await crossHairIn(workspace, environment, project, args, signal)),
    }));
    logs.push(output);
    const errors = [...output.matchAll(/^(.+\.\w+):(\d+): error: (.*)$/gm)].map(([, file = "", line, message]) =>
      finding("contract-fails", `CrossHair: ${message}`, {
        check: CROSSHAIR,
        path: file.startsWith(root) ? relativeTo(root, file) : joinPath(cwd, file),
        line: Number(line),
      }),
    );
    findings.push(...errors);
    if (code !== 0 && errors.length === 0) return unavailable(output);
  }
  const status = findings.length > 0 ? "failed" : "passed";
  const not_checked = definitions.length === 0 ? ["CrossHair had nothing to check: no Python function changed."] : [];
  return { status, findings, not_checked, log: logs.join("\n"), counterexample: findings[0]?.message ?? null };
}

function unavailable(log: string): StepResult {
  const hint = "Install crosshair-tool where the project's Python finds it, or turn `crosshair` off.";
  return {
    status: "not_run",
    log,
    findings: [finding("tool-missing", `CrossHair did not run: ${lastLine(log)}`, { check: CROSSHAIR, hint })],
  };
}
