import { z } from "zod";

/** From the least that cbc may do with a change to the most. */
export const DELIVERY_LEVELS = ["none", "branch", "pull-request", "auto-merge"] as const;
export const FORGE_KINDS = ["github", "gitea", "gitlab"] as const;
export const MERGE_METHODS = ["squash", "merge", "rebase"] as const;

/** The name of the commit status that cbc sets. */
export const STATUS_CONTEXT = "cbc/verdict";

/** Where a task's pull request goes, and how it is followed. */
export const Destination = z.strictObject({
  kind: z.enum(FORGE_KINDS),
  /** The forge's web address, with no slash at its end. */
  url: z.string(),
  /** On GitLab it may be a path of groups. */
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

/** As opposed to an Enterprise Server, or another forge. */
export function isHostedByGitHub(url: string): boolean {
  const { hostname } = new URL(url);
  return hostname === "github.com" || hostname.endsWith(".ghe.com");
}

const SCP_LIKE = /^(?:[^@/]+@)?([^:/]+):(?!\/\/)(.+)$/;
const OWNER_AND_REPO = /\/([\w-][\w.-]*)\/([\w.-]+?)(?:\.git)?\/?$/;
const GROUPS_AND_REPO = /^\/([\w-][\w.-]*(?:\/[\w-][\w.-]*)*)\/([\w.-]+?)(?:\.git)?\/?$/;

/** The repository that a git remote names, or null if it is not on this forge. */
export function repositoryAt(
  remote: string,
  forgeUrl: string,
  kind?: Destination["kind"],
): Pick<Destination, "owner" | "repo"> | null {
  const written = remote.replace(SCP_LIKE, "ssh://$1/$2");
  if (!URL.canParse(written)) return null;
  const [address, forge] = [new URL(written), new URL(forgeUrl)];
  const isWeb = address.protocol.startsWith("http");
  const prefix = isWeb ? forge.pathname.replace(/\/$/, "") : "";
  const isHere = isWeb
    ? address.host === forge.host && address.pathname.startsWith(`${prefix}/`)
    : address.hostname.toLowerCase().replace(/^(alt)?ssh\./, "") === forge.hostname;
  const pattern = kind === "gitlab" ? GROUPS_AND_REPO : OWNER_AND_REPO;
  const [, owner, repo] = pattern.exec(address.pathname.slice(prefix.length)) ?? [];
  return isHere && owner && repo ? { owner, repo } : null;
}
