import { UsageError } from "../core/errors.js";
import { fold } from "../core/fold.js";
import { relativeTo } from "../core/paths.js";
import { applyPatch } from "../delivery/apply.js";
import { historyOf } from "./history.js";
import { type Options, withSession } from "./session.js";
import { openSite } from "./site.js";

export interface Applied {
  run_id: string;
  status: "applied" | "already_applied";
  changed_files: string[];
}

/** Writes a run's change into the user's files. One that is neither VERIFIED nor approved needs `force`. */
export function apply(id: string, options: Options & { force?: boolean } = {}): Promise<Applied> {
  return withSession({ ...options, isolation: "off" }, async (session) => {
    const { runId, attempts, contract, approval, state } = fold(await historyOf(session, id));
    const { candidate, verification } = attempts.at(-1) ?? {};
    if (!candidate || candidate.changes.length === 0)
      throw new UsageError(`run ${runId} changed nothing`, `Run \`cbc show ${runId}\` to see why.`);
    if (verification?.status !== "VERIFIED" && !approval && !options.force) {
      throw new UsageError(
        `run ${runId} is ${verification?.status ?? "not judged"}`,
        "To take its change all the same, add --force.",
      );
    }
    if ((state === "quarantined" || state === "cancelled") && !options.force)
      throw new UsageError(`run ${runId} is ${state}`, "To take its change all the same, add --force.");
    const { shadow, repository } = await openSite(session, contract.repository);
    const status = await applyPatch(shadow, await repository.patch(contract.base, candidate.commit));
    return {
      run_id: runId,
      status,
      changed_files: candidate.changes.map(({ path }) => relativeTo(contract.folder, path)),
    };
  });
}
