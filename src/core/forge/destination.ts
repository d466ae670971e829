import { z } from "zod";

/** From the least that cbc may do with a change to the most. */
export const DELIVERY_LEVELS = ["none", "branch", "pull-request", "auto-merge"] as const;
export const FORGE_KINDS = ["github", "gitea"] as const;
export const MERGE_METHODS = ["squash", "merge", "rebase"] as const;

/** The name of the commit status that cbc sets. */
export const STATUS_CONTEXT = "cbc/verdict";

/** Where a task's pull request goes, and how it is followed. */
export const Destination = z.strictObject({
  kind: z.enum(FORGE_KINDS),
  /** The forge's web address, with no slash at its end. */
  url: z.string(),
  owner: z.string(),
  repo: z.string(),
  /** What the pull request is to be merged into. */
  branch: z.string(),
  merge_method: z.enum(MERGE_METHODS),
  merge_without_isolation: z.boolean(),
  poll_seconds: z.number(),
  follow_hours: z.number(),
});
export type Destination = z.infer<typeof Destination>;

export function reachesForge(level: (typeof DELIVERY_LEVELS)[number]): boolean {
  return level === "pull-request" || level === "auto-merge";
}

const SCP_LIKE = /^(?:[^@/]+@)?([^:/]+):(?!\/\/)(.+)$/;

/** The repository that a git remote names, or null if it is not on this forge. */
export function repositoryAt(remote: string, forgeUrl: string): Pick<Destination, "owner" | "repo"> | null {
  const written = remote.replace(SCP_LIKE, "ssh://$1/$2");
  if (!URL.canParse(written)) return null;
  const [address, forge] = [new URL(written), new URL(forgeUrl)];
  const isHere = address.protocol.startsWith("http")
    ? address.host === forge.host && address.pathname.startsWith(forge.pathname.replace(/\/?$/, "/"))
    : address.hostname.toLowerCase().replace(/^ssh\./, "") === forge.hostname;
  const [, owner, repo] = /\/([\w-][\w.-]*)\/([\w.-]+?)(?:\.git)?\/?$/.exec(address.pathname) ?? [];
  return isHere && owner && repo ? { owner, repo } : null;
}
