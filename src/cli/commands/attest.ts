import type { RegisterCommand } from "../context.js";
import { EXIT, exitCodeOfVerdict } from "../exit-codes.js";
import { type CommonFlags, commonFlags, isolationFlag } from "../flags.js";

interface VerifyFlags extends CommonFlags {
  commit?: string;
  base?: string;
  key?: string;
  rerun?: boolean;
}

export const attest: RegisterCommand = (program, perform) => {
  const group = program.command("attest").description("work with the signed statement of a verdict");
  const verify = group
    .command("verify")
    .description("check an attestation against a commit, offline")
    .argument("<file>", "a run's attestation.json")
    .option("--commit <rev>", "the commit that it must be about (default: HEAD)")
    .option("--base <rev>", "the base that it must name (default: any ancestor of the commit)")
    .option("--key <file>", "the public key that must have signed it")
    .option("--rerun", "repeat the checks; the attested commands run only for a pinned key, or this store's");
  commonFlags(isolationFlag(verify)).action((file: string, flags: VerifyFlags) =>
    perform(flags, async ({ cbc, terminal, terminalOptions }) => {
      const { attestationSummary } = await import("../../views/attestation.js");
      const report = await cbc.verifyAttestation(file, { ...flags, ...terminalOptions });
      if (report.rerun?.state === "cancelled") return EXIT.interrupted;
      terminal.answer(report, (paint) => attestationSummary(report, paint));
      return report.valid && report.verdict ? exitCodeOfVerdict(report.verdict) : EXIT.refuted;
    }),
  );
};
