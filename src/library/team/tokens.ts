// Named tokens for the API. The ledger holds their hashes, so every server on a store knows them.
import { randomBytes } from "node:crypto";
import { ROLES, type Role } from "../../core/access.js";
import { NotFoundError, UsageError } from "../../core/errors.js";
import { NO_TASK } from "../../core/queue/queue.js";
import { fold } from "../../core/run/fold.js";
import { type Grant, grantsIn } from "../../core/tokens.js";
import { sha256 } from "../../system/files.js";
import { latestIn } from "../queries/task-rows.js";
import { suspensionDue } from "../queue/queue.js";
import { writeArtifacts } from "../runs/artifacts.js";
import { appendFacts } from "../runs/execute.js";
import { claimTask, withLease } from "../runs/lease.js";
import { type ControlOptions, personIn } from "../session/person.js";
import { type Options, type Session, withSession } from "../session/session.js";

export interface NamedToken {
  name: string;
  role: Role;
  added_by: string;
  added_at: string;
  /** Of the event that added it. */
  seq: number;
}

/** With no space or bracket, a name cannot pass for another kind of signature. */
const NAME = /^[a-z0-9][\w.@+-]{0,63}$/i;
const KEY = { task_id: NO_TASK, run_id: NO_TASK };

/** The secret is given this once, and kept nowhere. */
export async function addToken(
  name: string,
  role: Role,
  options: ControlOptions = {},
): Promise<NamedToken & { token: string }> {
  if (!NAME.test(name))
    throw new UsageError(`"${name}" cannot name a token`, "Use up to 64 letters, digits and . _ @ + -.");
  if (!ROLES.includes(role)) throw new UsageError(`"${role}" is no role`, `Use one of: ${ROLES.join(", ")}.`);
  return withSession(options, async (session) => {
    const token = `cbct_${randomBytes(32).toString("base64url")}`;
    const digest = sha256(token);
    const holder = async (): Promise<Grant | undefined> =>
      (await grants(session)).find((grant) => grant.name.toLowerCase() === name.toLowerCase());
    if (!(await holder()))
      await session.store.append(KEY, [{ type: "token_added", name, role, digest, ...personIn(options) }]);
    const grant = await holder();
    if (grant?.digest === digest) return { ...described(grant), token };
    throw new UsageError(
      `${name} has a token already`,
      `To replace it, first run \`cbc token revoke ${grant?.name}\`.`,
    );
  });
}

export function revokeToken(name: string, options: ControlOptions = {}): Promise<NamedToken> {
  return withSession(options, async (session) => {
    const grant = (await grants(session)).find((own) => own.name === name);
    if (!grant) throw new NotFoundError(`there is no token named "${name}"`, "`cbc token list` shows those there are.");
    await session.store.append(KEY, [{ type: "token_revoked", name, ...personIn(options) }]);
    await suspendWaiting(session);
    return described(grant);
  });
}

/** So that they show as waiting at once. A worker makes the same check for any task that this misses. */
async function suspendWaiting(session: Session): Promise<void> {
  const { store } = session;
  for (const { task_id, at_origin } of await latestIn(store, ["queued", "waiting_capacity"])) {
    const lease =
      !at_origin && (await suspensionDue(store, await store.eventsOf(task_id))) && (await claimTask(store, task_id));
    if (!lease) continue;
    await withLease(store, lease, async (hold) => {
      const events = await store.eventsOf(task_id);
      const [run, suspension] = [fold(events), await suspensionDue(store, events)];
      if (!suspension || !["queued", "waiting_capacity"].includes(run.state)) return;
      await appendFacts(session, hold, run, suspension);
      await writeArtifacts(session, task_id, run.runId);
    });
  }
}

/** Revoked ones count too. */
export function everHadTokens(options: Options): Promise<boolean> {
  return withSession(options, async ({ store }) =>
    (await store.eventsOf(NO_TASK)).some(({ type }) => type === "token_added"),
  );
}

export function listTokens(options: Options = {}): Promise<NamedToken[]> {
  return withSession(options, async (session) => (await grants(session)).map(described));
}

/** Null for a secret that was never given out, or was revoked. */
export function holderOfToken(token: string, options: Options = {}): Promise<NamedToken | null> {
  const digest = sha256(token);
  return withSession(options, async (session) => {
    const grant = (await grants(session)).find((own) => own.digest === digest);
    return grant ? described(grant) : null;
  });
}

async function grants({ store }: Session): Promise<Grant[]> {
  return grantsIn(await store.eventsOf(NO_TASK));
}

function described({ name, role, by, at, seq }: Grant): NamedToken {
  return { name, role, added_by: by, added_at: at, seq };
}
