// Variables that keep build tools from answering for one tree with another's work.
import { join } from "node:path";

/** Go's cache is keyed by content, and may last. A task cache is keyed by what its user declared, and lasts one run. */
export function privateCaches(cache: string, scratch: string, goCache?: string | null): Record<string, string> {
  return {
    GOCACHE: goCache ?? join(cache, "go"),
    NX_CACHE_DIRECTORY: join(scratch, "nx"),
    NX_WORKSPACE_DATA_DIRECTORY: join(scratch, "nx-data"),
    NX_SKIP_NX_CACHE: "true",
    NX_DAEMON: "false",
    NX_NO_CLOUD: "true",
    TURBO_CACHE_DIR: join(scratch, "turbo"),
    TURBO_FORCE: "true",
    TURBO_DAEMON: "false",
    // Turbo would otherwise keep from its tasks the variables that make tests report.
    TURBO_ENV_MODE: "loose",
    WIREIT_CACHE: "none",
  };
}

/**
 * pnpm would install the version of itself that the project names, in a home folder that it cannot write to. The name is
 * in capitals because pnpm empties the lower-case one for a script, which may start pnpm again.
 */
export const SANDBOXED: Readonly<Record<string, string>> = { NPM_CONFIG_MANAGE_PACKAGE_MANAGER_VERSIONS: "false" };

/** With no network, tools that would wait for one use what is on the disk. */
export const OFFLINE: Readonly<Record<string, string>> = {
  GOPROXY: "off",
  CARGO_NET_OFFLINE: "true",
  UV_OFFLINE: "1",
  MAVEN_ARGS: "--offline",
  npm_config_offline: "true",
};
