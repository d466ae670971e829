import { existingChangeAgent } from "../../agents/existing.js";
import { Task } from "../../config/task-file.js";
import type { Contract } from "../../core/contract.js";
import { publicTerms, type Statement } from "../../core/ledger/attestation.js";
import { canonicalJson } from "../../core/ledger/chain.js";
import { listed } from "../../core/text.js";
import type { RunResult } from "../../views/result.js";
import { shortId } from "../../views/style.js";
import { draftContract } from "../contract/contract.js";
import { openProject, portsFor } from "../session/project.js";
import { type Options, type Session, withSession } from "../session/session.js";
import { startRun } from "./execute.js";

export interface Rerun {
  result: RunResult;
  /** Where it did less than the attested run. */
  gaps: string[];
}

/**
 * Judges an attested commit again. Anyone can sign a statement, so its commands are run only if `isTrusted`; otherwise
 * the checks are those of `cbc verify`. Isolation, the network and carried files are always this machine's to decide.
 */
export function rerun(
  { subject: [{ digest }], predicate }: Statement,
  commit: string,
  isTrusted: boolean,
  options: Options & { repository?: string },
): Promise<Rerun> {
  return withSession(options, async (session) => {
    const { terms } = predicate;
    const project = await openProject(session, options.repository ?? ".");
    const title = `Rerun ${shortId(commit)}`;
    const task = Task.parse({ title, prompt: `${title}, which was attested as ${predicate.verification.status}` });
    const own = await draftContract(session, project, {
      task,
      overrides: { intent: terms.intent, mayChangeTests: terms.may_change_tests },
      folder: isTrusted ? terms.folder : "",
      base: { commit: predicate.base, hasUncommittedWork: false },
      agent: "existing",
      advisory: true,
    });
    const contract = isTrusted ? await underTerms(session, own, terms) : { ...own, allowed_files: terms.allowed_files };
    options.onNotice?.(`Running again: ${listed(contract.checks.map(({ command }) => command)) || "no check"}`);
    const result = await startRun(session, task, contract, (at) =>
      portsFor(at, project, contract, existingChangeAgent(digest.gitTree)),
    );

    const used: Record<string, unknown> = publicTerms(contract, session.redact);
    const others = Object.entries(terms).filter(([name, term]) => canonicalJson(term) !== canonicalJson(used[name]));
    const why = isTrusted ? "They are not on this machine." : "An unknown signer's commands are not run.";
    const names = others.map(([name]) => name).join(", ");
    return { result, gaps: names ? [`The verdict under the attested ${names}. ${why}`] : [] };
  });
}

async function underTerms(
  { store }: Session,
  own: Contract,
  { setup, build, holdout, ...terms }: Statement["predicate"]["terms"],
): Promise<Contract> {
  const sizes = await Promise.all(holdout.map(({ blob }) => store.blobSize(blob)));
  return {
    ...own,
    ...terms,
    holdout: holdout.filter((_, index) => sizes[index] !== null),
    environment: { ...own.environment, setup, build },
  };
}
