import { UsageError } from "../../core/errors.js";
import { goalOfIssue, isIssueOf, issueReferenceIn } from "../../core/forge/issue.js";
import { refused } from "../../delivery/forge/errors.js";
import { FORGES } from "../../delivery/forge/registry.js";
import type { Order } from "../contract/order.js";
import type { OpenProject } from "../session/project.js";
import type { Session } from "../session/session.js";
import { destinationOf } from "./forge.js";
import { accessTo } from "./login.js";

/**
 * The task with the issue's words, if its goal is an issue's number or address. An address is only compared with the
 * project's own, and never visited: the token goes to no other host, and reads no other repository.
 */
export async function withIssue(
  session: Session,
  { checkout }: OpenProject,
  task: Order["task"],
): Promise<Order["task"]> {
  const reference = issueReferenceIn(task.prompt);
  if (!reference) return task;
  const { number } = reference;
  const { forge } = session.config;
  const place = checkout.repository && (await destinationOf(checkout.repository, forge));
  if (!place)
    throw new UsageError(
      `issue ${number} cannot be read: this project has no remote ${forge.remote} on ${forge.url}`,
      "Set forge.kind, forge.url and forge.remote in your config, or say in words what should change.",
    );
  const home = `${place.url}/${place.owner}/${place.repo}`;
  if (!isIssueOf(reference, place))
    throw new UsageError(`that is not an issue of ${home}`, "Name one that is, or say in words what should change.");

  const client = await FORGES[place.kind](accessTo(session, place));
  const issue = await client.issue(number).catch(refused([404, 410], () => null));
  if (!issue)
    throw new UsageError(
      `${home} has no issue ${number} that cbc may read`,
      "Check that it is an issue and not a pull request, and that CBC_FORGE_TOKEN may read issues.",
    );
  const { title, goal } = goalOfIssue(issue);
  return { ...task, title, prompt: goal, issue: { number, url: issue.url } };
}
