import { relative, resolve } from "node:path";
import { Task } from "../../config/task-file.js";
import { readText } from "../../config/text-file.js";
import { UsageError } from "../../core/errors.js";
import type { Overrides } from "../../core/options.js";
import { holdsRealCredential } from "../../core/secrets/known.js";
import { realPath } from "../../system/files.js";
import type { RunResult } from "../../views/result.js";
import { type Order, savedOptionsIn } from "../contract/order.js";
import { queueOnce, type Repeatable } from "../queue/queue-once.js";
import { measureBase } from "../scan/coverage.js";
import type { ControlOptions } from "../session/person.js";
import { type OpenProject, openProject, portsFor } from "../session/project.js";
import { type Options, type Session, withSession } from "../session/session.js";
import { startRun } from "./execute.js";
import { agentSelectionOf, contractOf, startingPoint } from "./preparation.js";
import { untilStopped } from "./stop-watch.js";
import { edited, symbolEditAgent } from "./symbol-edit.js";

export interface ProposeOptions extends Options, Pick<ControlOptions, "by">, Pick<Overrides, "allowProtected"> {
  /** The folder of the repository that FILE is relative to. The default is the current one. */
  repository?: string;
  /** `FILE::SYMBOL`, where SYMBOL is `name` or `Class.method`, with `@LINE` after it if two have that name. */
  delete?: string;
  refactor?: string;
  /** The file that holds the new text of what is refactored, or that text itself. */
  newCode?: string | { text: string };
}

type Request = ReturnType<typeof requestOf>;

/** Deletes or rewrites one symbol on a branch of its own, if its file's zone and the checks allow. */
export async function propose(options: ProposeOptions): Promise<RunResult> {
  const request = requestOf(options);
  return withSession(options, async (session) => {
    const { project, order } = await orderProposal(session, request, options);
    const contract = await contractOf(session, project, order, agentSelectionOf(session, order, "direct"));
    await untilStopped(session, "the measuring", (own) => measureBase(own, project, contract));
    return startRun(session, order.task, contract, (own) =>
      portsFor(own, project, contract, symbolEditAgent(project, order.symbolEdit)),
    );
  });
}

/** The same as a queued task, which waits while the queue is paused and goes on after a stop. */
export async function submitProposal(options: ProposeOptions & Repeatable): Promise<RunResult> {
  const request = requestOf(options);
  return withSession(options, (session) =>
    queueOnce(session, options, request, async () => {
      if (holdsRealCredential(request.newCode ?? "", session.knownSecretsIn))
        throw new UsageError(
          "the new code holds a credential, which the store would keep",
          "Read it from the environment.",
        );
      const { project, order } = await orderProposal(session, request, options);
      return {
        project,
        order,
        contract: await contractOf(session, project, order, agentSelectionOf(session, order, "submitted")),
      };
    }),
  );
}

/** An edit that cannot be made is refused here, before anything is recorded. */
async function orderProposal(
  session: Session,
  { intent, file, wanted, newCode }: Request,
  options: ProposeOptions,
): Promise<{ project: OpenProject; order: Order & Required<Pick<Order, "symbolEdit">> }> {
  const { repository = ".", config, isolation, allowProtected } = options;
  const project = await openProject(session, repository);
  const path = relative(project.checkout.root, realPath(resolve(repository, file)));
  const symbolEdit = { path, symbol: wanted, newCode };
  const base = await startingPoint(project, undefined);
  const { name } = await edited(project, base.commit, symbolEdit);
  const title = `${intent === "delete" ? "Delete" : "Refactor"} ${name} in ${path}`;
  const task = Task.parse({ prompt: title, title, intent, allowed_files: [path] });
  const choices = savedOptionsIn({ config, isolation, allowProtected, retryBudget: 1, remediate: false });
  return { project, order: { task, path: project.checkout.root, folder: "", base, choices, symbolEdit } };
}

function requestOf(options: ProposeOptions): {
  intent: "delete" | "refactor";
  file: string;
  wanted: string;
  newCode: string | null;
} {
  const usage = "Use --delete FILE::SYMBOL, or --refactor FILE::SYMBOL --new-code FILE.";
  const target = options.delete ?? options.refactor;
  if (target === undefined) throw new UsageError("there is nothing to propose", usage);
  if (options.delete !== undefined && (options.refactor ?? options.newCode) !== undefined)
    throw new UsageError("a delete takes no other edit", usage);
  if (options.delete === undefined && options.newCode === undefined)
    throw new UsageError("a refactor needs its new code", usage);
  const [, file, wanted] = /^(.+?)::(.+)$/.exec(target) ?? [];
  if (!file || !wanted)
    throw new UsageError(`"${target}" names no symbol`, "Write it as FILE::SYMBOL, such as src/cart.py::Cart.total.");
  const newCode =
    typeof options.newCode === "string"
      ? readText(options.newCode, "file of new code")
      : (options.newCode?.text ?? null);
  return { intent: newCode === null ? "delete" : "refactor", file, wanted: wanted.replaceAll("::", "."), newCode };
}
