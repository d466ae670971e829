// A change that is only judged has no goal, so the one for its remediation is made from its commits.
import { Task } from "../../config/task-file.js";
import { excerpt, fenced, firstLine } from "../../core/text.js";
import type { ContractInputs } from "../contract/contract.js";
import { type Order, savedOptionsIn } from "../contract/order.js";
import type { OpenProject } from "../session/project.js";

const MAX_COMMITS = 20;
const MAX_MESSAGE_CHARS = 8000;

export async function remediationOrder(
  { checkout, objectStore }: OpenProject,
  { base, overrides, task }: Pick<ContractInputs, "base" | "overrides" | "task">,
  head: string,
): Promise<Order> {
  const latest = ["-z", "--no-merges", "--reverse", `--max-count=${MAX_COMMITS}`, "--format=%B"];
  const messages = (await objectStore.git.list("log", ...latest, `${base.commit}..${head}`, "--")).map((own) =>
    own.trim(),
  );
  const said = fenced(excerpt(messages.join("\n\n"), MAX_MESSAGE_CHARS));
  return {
    task: Task.parse({
      title: firstLine(`Fix: ${messages[0] ?? task.title}`, 72),
      prompt: `Fix this change so that it passes its checks, and keep what it is meant to do. Its commits say:\n\n${said}`,
    }),
    path: checkout.root,
    folder: "",
    base,
    // Commit messages say what was done, and are no goal to write tests from.
    choices: savedOptionsIn({ ...overrides, challenger: "none" }),
    isMending: true,
  };
}
