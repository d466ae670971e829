// A goal and a project's instructions reach the agent and the ledger word for word, so they may hold no credential.
import type { Task } from "../../config/task-file.js";
import { UsageError } from "../../core/errors.js";
import { holdsRealCredential } from "../../core/secrets/known.js";
import { looksRandom } from "../../core/secrets/values.js";
import type { Session } from "../session/session.js";

const REMEDY = "Take it out, or name the variable that holds it.";

export function refuseCredentialInGoal({ knownSecretsIn }: Session, task: Task): void {
  const texts = [task.prompt, task.title ?? "", ...task.doubt_points, ...task.review_checks];
  if (texts.some((text) => holdsRealCredential(text, knownSecretsIn)))
    throw new UsageError("the goal holds a credential, which the agent, the ledger and the commit would get", REMEDY);
}

/** Instructions often give the password of a development database, so only a generated secret of this machine counts. */
export function withoutCredential({ knownSecretsIn }: Session, instructions: string, files: string): string {
  if (!knownSecretsIn(instructions).some(looksRandom)) return instructions;
  throw new UsageError(`${files} holds a secret of this machine, which the agent and the ledger would get`, REMEDY);
}
