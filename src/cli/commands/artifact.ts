import type { Command } from "commander";
import type { RegisterCommand } from "../context.js";
import { type CommonFlags, commonFlags } from "../flags.js";
import { conclude, maxRiskFlag, outputFlags, type ReviewFlags } from "../review-output.js";

function onLedger(program: Command, name: string, description: string): Command {
  return commonFlags(
    outputFlags(program.command(name).description(description).argument("<ledger>", "a run_ledger.json")),
  );
}

export const reviewArtifact: RegisterCommand = (program, perform) => {
  onLedger(program, "review-artifact", "check a run's ledger and report its decision, running nothing").action(
    (ledger: string, flags: CommonFlags & ReviewFlags) =>
      perform(flags, async ({ cbc, terminal }) => conclude(await cbc.reviewArtifact(ledger), flags, terminal)),
  );
};

export const ciArtifact: RegisterCommand = (program, perform) => {
  maxRiskFlag(onLedger(program, "ci-artifact", "check a run's ledger, and exit as `ci` would")).action(
    (ledger: string, flags: CommonFlags & ReviewFlags) =>
      perform(flags, async ({ cbc, terminal }) => conclude(await cbc.ciArtifact(ledger, flags), flags, terminal)),
  );
};
