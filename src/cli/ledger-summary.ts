import { UNTRUSTED } from "../core/ledger/team-audit.js";
import { plural, printable } from "../core/text.js";
import type { LedgerReport } from "../index.js";
import { gapList } from "../views/attestation.js";
import type { Paint } from "../views/style.js";

const WHAT_NOW =
  "Trust nothing from there on. Restore a backup; or, for a store whose loss you accept, see `cbc ledger rekey`.";

const NEW_KEY =
  "If a machine of yours is new or was rekeyed, add what `cbc ledger key` prints there to the trusted keys. Otherwise trust nothing from there on.";

export function ledgerSummary(
  { first_break: broken, events, signed, signers, not_shown }: LedgerReport,
  paint: Paint,
): string {
  if (broken) {
    const advice = broken.problem.endsWith(UNTRUSTED) ? NEW_KEY : WHAT_NOW;
    return printable(`The chain is broken at event ${broken.seq}: ${broken.problem}.\n${advice}\n`);
  }
  const byOne = signed ? `It was signed at ${signed.at} by the key ${signed.key_id}.\n` : "";
  const signature = signers ? signersIn(signers) : byOne;
  return `The chain of ${plural(events, "event")} is intact.\n${signature}${gapList("Not shown", not_shown, paint)}`;
}

const MAX_SIGNERS = 10;

function signersIn(signers: NonNullable<LedgerReport["signers"]>): string {
  const lines = signers.map(({ key_id, events }) => `The key ${key_id} signed ${plural(events, "event")}.\n`);
  const rest = lines.length - MAX_SIGNERS;
  return `${lines.slice(0, MAX_SIGNERS).join("")}${rest > 0 ? `And ${rest} more; \`--json\` has them all.\n` : ""}`;
}
