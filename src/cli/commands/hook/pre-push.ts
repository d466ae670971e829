import { printable } from "../../../core/text.js";
import type { Diverted } from "../../../library/forge/push.js";
import type { RegisterCommand } from "../../context.js";
import { EXIT, exitCodeOf } from "../../exit-codes.js";
import { type CommonFlags, commonFlags, isolationFlag } from "../../flags.js";

/** What the installed hook calls. Git stops a push only for an exit code other than 0, so a diverted one never gives 0. */
export const prePush: RegisterCommand = (group, perform) => {
  const command = group.command("pre-push", { hidden: true }).argument("<remote>").argument("[address]");
  commonFlags(isolationFlag(command)).action((remote: string, _address: string | undefined, flags: CommonFlags) =>
    perform(flags, async ({ terminal, terminalOptions }) => {
      const { text } = await import("node:stream/consumers");
      const { divertPush } = await import("../../../library/forge/push.js");
      const { recordHookCall } = await import("../../../library/setup/hook-calls.js");
      await recordHookCall("pre-push", null, {});
      const diverted = await divertPush({ ...flags, ...terminalOptions, remote, updates: await text(process.stdin) });
      if (!diverted) return EXIT.done;
      terminal.result(diverted.result);
      terminal.progress({
        text: printable(
          `\ncbc: ${outcomeOf(diverted, remote)}\ncbc: git now reports that nothing was pushed; that is this hook.`,
        ),
      });
      return exitCodeOf(diverted.result) || EXIT.held;
    }),
  );
};

function outcomeOf({ branch, result }: Diverted, remote: string): string {
  const { pull_request: pull, verification, delivery, advisory, state_reason } = result;
  const override = `ALLOW_DIRECT_MAIN_PUSH=1 pushes to ${branch} all the same.`;
  if (verification.status !== "VERIFIED")
    return `your push to ${branch} is ${verification.status}, and was stopped. ${override}`;
  if (advisory)
    return `your push to ${branch} is VERIFIED, but your config turns on no pull requests for this remote: that takes \`delivery\`, and a \`forge.url\` that the remote is on. Use \`git push ${remote} HEAD:refs/heads/NAME\` and open one. ${override}`;
  if (!pull || !delivery) return `your push to ${branch} is VERIFIED, but has no pull request: ${state_reason}.`;
  const merging = pull.auto_merge
    ? "It merges by itself once its checks pass"
    : state_reason?.replace(/^[^:]*: /, "").replace(/^./, (first) => first.toUpperCase());
  return `your push to ${branch} is VERIFIED, and became pull request #${pull.number}: ${pull.url}\ncbc: ${merging}. \`cbc run\` follows it; after the merge, \`git pull --rebase\`.`;
}
