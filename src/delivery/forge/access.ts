import type { Destination } from "../../core/forge/destination.js";
import type { Redactor } from "../../core/secrets/redact.js";

/** It is asked for before each use, since an App's token lasts only an hour. */
export type Token = () => Promise<string>;

export interface ForgeAccess extends Pick<Destination, "url" | "owner" | "repo" | "branch" | "merge_method"> {
  /** Without one, only what is public can be read. */
  token: Token | null;
  /** For the logs of jobs, before anything is cut out of them. */
  redact: Redactor;
  signal?: AbortSignal;
}

const TIMEOUT_MS = 60_000;

/** For one request. */
export function deadlineOf({ signal }: ForgeAccess): AbortSignal {
  return AbortSignal.any([AbortSignal.timeout(TIMEOUT_MS), ...(signal ? [signal] : [])]);
}
