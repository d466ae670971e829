// The settings of `--sandbox contree`.

import type { Check, Environment } from "../../core/contract.js";
import { UsageError } from "../../core/errors.js";
import { runnerNamed } from "../../runners/registry.js";
import type { Account } from "../../workspaces/contree/http.js";
import type { Session } from "../session/session.js";

const DEFAULT_URL = "https://api.tokenfactory.nebius.com/sandboxes";

/** The variables are those that Nebius' own tools read. */
export function contreeAccount({ config, variables }: Session): Account {
  const token = variables.CONTREE_TOKEN || variables.NEBIUS_API_KEY;
  if (!token)
    throw new UsageError("ConTree needs a token", "Set CONTREE_TOKEN and CONTREE_PROJECT, or use --sandbox local.");
  return {
    url: variables.CONTREE_URL || (config.contree.url ?? DEFAULT_URL),
    token,
    project: variables.CONTREE_PROJECT || variables.NEBIUS_AI_PROJECT || config.contree.project,
  };
}

/** The image that checks run on, or nothing where they run here. */
export function remoteFrom(
  session: Session,
  checks: readonly Check[],
  sandbox: "local" | "contree" = session.config.sandbox,
): Pick<Environment, "contree_image"> {
  if (sandbox === "local") return {};
  contreeAccount(session);
  const [official = "buildpack-deps:stable"] = checks.flatMap(({ runner }) => runnerNamed(runner).image ?? []);
  return { contree_image: session.config.contree.image ?? `docker://docker.io/library/${official}` };
}
