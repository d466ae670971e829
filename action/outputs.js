// Puts the run's attestation and ledger beside its reports, and prints the Action's outputs.
import { copyFileSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";

const [reports] = process.argv.slice(2);
const { verification, risk, ci, artifacts } = JSON.parse(readFileSync(join(reports, "result.json"), "utf8"));
for (const file of [artifacts.attestation, artifacts.ledger])
  if (file) copyFileSync(file, join(reports, basename(file)));
console.log(`verdict=${verification.status}\nrisk=${risk.level}\noutcome=${ci.outcome}\nreports=${reports}`);
