import { listed, printable } from "../../core/text.js";
import type { Initialised, InitOptions } from "../../index.js";
import { GITLAB_PIPELINE } from "../../views/templates/gitlab-pipeline.js";
import type { RegisterCommand } from "../context.js";
import { EXIT } from "../exit-codes.js";
import { type CommonFlags, commonFlags } from "../flags.js";

export const init: RegisterCommand = (program, perform) => {
  const command = program
    .command("init")
    .description("create the store, and write a cbc.yaml for this project")
    .option("--github", "also write a workflow that gates pull requests")
    .option("--remediation", "and those that work remediations (default: where a store is shared or mirrored)")
    .option("--no-remediation", "leave those out")
    .option("--gitlab", "also write a GitLab job that gates merge requests")
    .option("--action <owner/repo@ref>", "where that workflow or job finds cbc on GitHub");
  commonFlags(command).action(
    (flags: CommonFlags & Pick<InitOptions, "github" | "gitlab" | "action" | "remediation">) =>
      perform(flags, async ({ cbc, terminal }) => {
        terminal.progress({ text: "Trying the project's tests", pending: true });
        const made = await cbc.init(flags);
        const found = listed(
          made.checks.map(({ command, cwd }) => (cwd ? `${command} in ${cwd}` : command)),
          10,
        );
        const file = made.written
          ? `Wrote ${made.file}. ${found ? `Its checks: ${found}.` : "No test command was found; add yours there."}`
          : `Kept ${made.file} as it is.`;
        terminal.answer(
          made,
          (paint) =>
            `${printable(`The store is ${made.store}.\n${file}${aboutDifferences(made)}${aboutWorkflow(made)}${aboutPipeline(made)}${aboutRemediation(made)}`)}\nNext: ${paint("cyan", "cbc doctor")}, then commit cbc.yaml${made.workflow ? ` and the workflow${made.remediation ? "s" : ""}` : ""}.\n`,
        );
        return EXIT.done;
      }),
  );
};

function aboutDifferences({ differences }: Initialised): string {
  return differences.map(({ check, message, remedy }) => `\nIn "${check}", ${message}\n  ${remedy}`).join("");
}

function aboutWorkflow({ workflow }: Initialised): string {
  if (!workflow) return "";
  if (!workflow.written)
    return `\nKept ${workflow.file} as it is.${workflow.action === null ? "" : ` To use ${workflow.action}, edit the line that names cbc.`}`;
  const gap = workflow.action === null ? " In it, replace OWNER with the account that holds cbc's repository." : "";
  return `\nWrote ${workflow.file}.${gap}`;
}

function aboutPipeline({ pipeline }: Initialised): string {
  if (pipeline?.written) return `\nWrote ${pipeline.file}, which includes it.`;
  return pipeline?.includes_job === false ? `\nAdd this to ${pipeline.file}:\n\n${GITLAB_PIPELINE}` : "";
}

function aboutRemediation({ remediation, workflow }: Initialised): string {
  if (!remediation) return "";
  const files = remediation.map(({ file, written }) => (written ? `\nWrote ${file}.` : `\nKept ${file} as it is.`));
  const gap = workflow?.action === null ? " Replace OWNER in both workflows." : "";
  return `${files.join("")}\nThey need the secrets CBC_STORE, CBC_FORGE_TOKEN (or an App's key) and ANTHROPIC_API_KEY.${gap}`;
}
