import type { Destination } from "../../core/forge/destination.js";
import type { Forge } from "../../core/ports/forge.js";
import type { ForgeAccess } from "./access.js";

/** Each is loaded only by a run that needs it. */
export const FORGES: Record<Destination["kind"], (access: ForgeAccess) => Promise<Forge>> = {
  github: async (access) => (await import("./github.js")).github(access),
  gitea: async (access) => (await import("./gitea.js")).gitea(access),
  gitlab: async (access) => (await import("./gitlab.js")).gitlab(access),
};
