// From the operator's config to a forge.

import type { ForgeConfig } from "../../config/forge-config.js";
import type { Contract } from "../../core/contract.js";
import { UsageError } from "../../core/errors.js";
import { type Destination, reachesForge, repositoryAt } from "../../core/forge/destination.js";
import type { Forge, Publisher } from "../../core/ports/forge.js";
import type { RunState } from "../../core/run/run-state.js";
import { publisherOf } from "../../delivery/forge/publisher.js";
import { FORGES } from "../../delivery/forge/registry.js";
import { remoteOf } from "../../delivery/forge/remote.js";
import { DEFAULT_BRANCHES, findCommit, type UserRepository } from "../../system/git/checkout.js";
import { pullRequestText } from "../../views/markdown.js";
import { resultOf } from "../../views/result.js";
import { attestationOf } from "../ledger/attestation.js";
import { artifactsOf } from "../runs/artifacts.js";
import type { OpenProject } from "../session/project.js";
import type { Session } from "../session/session.js";
import { loginTo } from "./login.js";

/** The operator's level is a ceiling: a project that is not on their forge gets a branch. */
export async function deliveryFor(
  { config, options }: Session,
  { checkout }: OpenProject,
): Promise<Pick<Contract, "delivery" | "forge">> {
  if (!reachesForge(config.delivery)) return { delivery: config.delivery };
  const forge = checkout.repository && (await destinationOf(checkout.repository, config.forge));
  if (!forge) {
    options.onNotice?.(
      `This project has no remote ${config.forge.remote} on ${config.forge.url}, so it gets no pull request.`,
    );
    return { delivery: "branch" };
  }
  return { delivery: config.delivery, forge };
}

export async function destinationOf(repository: UserRepository, config: ForgeConfig): Promise<Destination | null> {
  const { remote, ...terms } = config;
  // As it is written, and as `insteadOf` makes it: either may be the one that names the forge.
  const addresses = [
    await repository.git.maybe("config", "--get", `remote.${remote}.url`),
    await repository.git.maybe("remote", "get-url", "--", remote),
  ];
  const [place] = addresses.flatMap((address) => repositoryAt(address ?? "", config.url, config.kind) ?? []);
  return place ? { ...terms, ...place, branch: await targetBranchOf(repository, config) } : null;
}

export async function targetBranchOf(repository: UserRepository, { remote, branch }: ForgeConfig): Promise<string> {
  const known = `refs/remotes/${remote}/`;
  const named = branch ?? (await repository.git.maybe("symbolic-ref", "--quiet", `${known}HEAD`))?.slice(known.length);
  if (named) return named;
  for (const name of DEFAULT_BRANCHES) if (await findCommit(repository, known + name)) return name;
  return "main";
}

/** Refuses at once where the forge could not be used, before any agent is paid for. */
export function publisherFor(
  session: Session,
  project: OpenProject,
  destination: Destination,
): () => Promise<Publisher> {
  const { config } = session;
  // A task names its forge, but only the config says where the token may go.
  if (config.forge.url !== destination.url)
    throw new UsageError(
      `this task goes to ${destination.url}, which is not the forge in the config`,
      "Pass the config that it was started with, using --config.",
    );
  const access = loginTo(session, destination, "Or set `delivery: branch` in your config.");
  return async () => {
    const forge = await FORGES[destination.kind](access);
    const publisher = publisherOf({
      ...project,
      forge: config.delivery === "auto-merge" ? forge : withoutMerging(forge),
      remote: remoteOf(project.objectStore, destination, access.token),
      async describe(run: RunState) {
        const attestation = await attestationOf(session, run);
        return pullRequestText(
          resultOf(run, artifactsOf(session, run.runId)),
          attestation && JSON.stringify(attestation),
          run.contract.issue,
        );
      },
    });
    return reachesForge(config.delivery) ? publisher : { ...publisher, offer: noLongerAllowed("pull-request") };
  };
}

/** A contract is frozen, but a ceiling that the operator has lowered since holds at once. */
function withoutMerging(forge: Forge): Forge {
  return { ...forge, arm: noLongerAllowed("auto-merge"), merge: noLongerAllowed("auto-merge") };
}

function noLongerAllowed(level: string): () => Promise<never> {
  return () =>
    Promise.reject(
      new UsageError(
        `the config no longer allows \`delivery: ${level}\``,
        "Allow it and resume the task, or reject it.",
      ),
    );
}
