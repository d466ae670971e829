import { storeHome } from "../../config/operator-config.js";
import { readText } from "../../config/text-file.js";
import { UsageError } from "../../core/errors.js";
import { jsonIn } from "../../core/json.js";
import { STATEMENT_PAYLOAD, Statement } from "../../core/ledger/attestation.js";
import type { PublicKey } from "../../core/ports/signer.js";
import { SigningFolder } from "../../store/signing-folder.js";
import { DsseEnvelope, isEnvelopeSignedBy, payloadOf } from "../../system/crypto/dsse.js";
import { publicKeyFrom } from "../../system/crypto/keys.js";
import {
  findCommit,
  openCheckout,
  requireRepository,
  resolveCommit,
  type UserRepository,
} from "../../system/git/checkout.js";
import { isAncestor } from "../../system/git/git.js";
import type { AttestationReport } from "../../views/attestation.js";
import { rerun } from "../runs/rerun.js";
import type { Options } from "../session/session.js";
import { type KeyOptions, pinnedKey } from "./keys.js";

export interface AttestOptions extends Options, KeyOptions {
  /** Any folder of the repository. The default is the current one. */
  repository?: string;
  /** The commit that must hold the attested tree. The default is HEAD. */
  commit?: string;
  /** What the attested base must be. By default, any ancestor of the commit will do. */
  base?: string;
  /** Judge the commit again, and require the same verdict. */
  rerun?: boolean;
}

/** Checks that an attestation is as it was signed, and is about this commit. It needs no network and no ledger. */
export async function verifyAttestation(file: string, options: AttestOptions = {}): Promise<AttestationReport> {
  const envelope = readEnvelope(file);
  const pinned = pinnedKey(options);
  const repository = requireRepository(await openCheckout(options.repository ?? "."));
  const commit = await resolveCommit(repository, options.commit ?? "HEAD");
  const refusal = { valid: false, commit, verdict: null, signer: null, statement: null, rerun: null, not_shown: [] };

  const { data: statement } = Statement.safeParse(jsonIn(payloadOf(envelope).toString()));
  if (!statement || envelope.payloadType !== STATEMENT_PAYLOAD)
    return { ...refusal, problem: "it holds no statement of a verdict that this version of cbc knows" };
  const { verifier, verification, isolated } = statement.predicate;
  const claimed = publicKeyFrom(verifier.public_key);
  const key = pinnedKey(options, claimed) ?? claimed;
  if (!key || !isEnvelopeSignedBy(envelope, key))
    return { ...refusal, problem: `it was changed, or was not signed by ${key ? `the key ${key.id}` : "any key"}` };

  const trust = pinned ? "pinned" : isOwn(key, options) ? "own" : "unknown";
  const unbound = await mismatch(statement, repository, commit, options.base);
  const again = options.rerun && !unbound ? await rerun(statement, commit, trust !== "unknown", options) : null;
  const verdictNow = again?.result.verification.status ?? verification.status;
  const problem = unbound ?? (verdictNow === verification.status ? null : `the checks now give ${verdictNow}`);
  return {
    valid: problem === null,
    problem,
    commit,
    verdict: verification.status,
    signer: { key_id: key.id, trust },
    statement,
    rerun: again?.result ?? null,
    not_shown: [
      trust === "unknown" && "Who signed it. Anyone can make a key and sign any verdict. Pin the signer's with --key.",
      !isolated && "That the key was safe: the run was not isolated, so the code under test could have read it.",
      ...(again?.gaps ?? []),
    ].filter((gap) => gap !== false),
  };
}

function readEnvelope(file: string): DsseEnvelope {
  const { data } = DsseEnvelope.safeParse(jsonIn(readText(file, "attestation")));
  if (data) return data;
  throw new UsageError(
    `${file} is not a DSSE envelope`,
    "Give the file that a result names as `artifacts.attestation`.",
  );
}

function isOwn({ id }: PublicKey, { env = process.env }: Options): boolean {
  return new SigningFolder(storeHome(env)).key()?.id === id;
}

/** Why the statement is not about this commit, or null if it is. */
async function mismatch(
  { subject: [{ digest }], predicate: { base, run_id, verification } }: Statement,
  repository: UserRepository,
  commit: string,
  namedBase: string | undefined,
): Promise<string | null> {
  const { git } = repository;
  const tree = await git.text("rev-parse", `${commit}^{tree}`);
  if (tree !== digest.gitTree) return `it is about the tree ${digest.gitTree}, and this commit holds ${tree}`;

  if (namedBase !== undefined) {
    if ((await resolveCommit(repository, namedBase)) !== base) return `its base is ${base}, and not ${namedBase}`;
  } else if (!(await findCommit(repository, base))) {
    return `its base ${base} is not in this repository; a shallow clone needs \`git fetch --unshallow\``;
  } else if (!(await isAncestor(git, base, commit))) {
    return `this commit does not descend from its base ${base}`;
  }

  const trailer = async (name: string): Promise<string> =>
    (
      await git.text("rev-list", "-1", "--no-commit-header", `--format=%(trailers:key=${name},valueonly)`, commit)
    ).trim();
  if ((await trailer("Cbc-Run")) !== run_id) return null;
  const claimed = await trailer("Cbc-Verdict");
  return claimed === verification.status ? null : `the commit's trailer claims the verdict "${claimed}"`;
}
