import type { Entry } from "../core/ledger/events.js";
import type { Agent } from "../core/ports/agent.js";
import type { ChallengeCache, ChallengeRunner } from "../core/ports/challenge.js";
import type { Delivery } from "../core/ports/delivery.js";
import type { Publisher } from "../core/ports/forge.js";
import type { Judge } from "../core/ports/judge.js";
import type { Rater } from "../core/ports/map.js";
import type { Repository } from "../core/ports/repository.js";
import type { Store } from "../core/ports/store.js";
import type { Workspaces } from "../core/ports/workspace.js";
import type { KnownSecrets } from "../core/secrets/known.js";
import type { Redactor } from "../core/secrets/redact.js";

export interface Ports {
  store: Store;
  repository: Repository;
  workspaces: Workspaces;
  agent: Agent;
  judge: Judge;
  challenges: ChallengeRunner;
  /** For a run that only judges: each is a task of its own, and so has no earlier run to take its tests from. */
  challengeCache?: ChallengeCache;
  rate: Rater;
  delivery: Delivery;
  redact: Redactor;
  knownSecretsIn: KnownSecrets;
  /** For a run whose contract names a forge. */
  publisher?: () => Promise<Publisher>;
}

/** What a step works with. */
export interface StepContext extends Ports {
  /** Aborts when the run is interrupted, or the step is no longer wanted. */
  signal: AbortSignal;
  /** Writes facts to the ledger, all or none. */
  record: (...facts: Entry[]) => Promise<void>;
  /** Rejects if another process has taken the task over: for an effect that comes long after the last `record`. */
  assertLeaseHeld: () => Promise<void>;
}
