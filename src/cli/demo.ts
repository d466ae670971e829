import { cpSync, mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { plural } from "../core/text.js";
import { realPath, remove } from "../system/files.js";
import { Git } from "../system/git/git.js";
import { PACKAGE_ROOT } from "../system/installation.js";
import { summaryOf } from "../views/summary.js";
import type { Context } from "./context.js";
import { describeChallengeStory, playChallenge } from "./demo-challenge.js";
import { describeTour, tourShop } from "./demo-shop.js";
import { EXIT, exitCodeOf } from "./exit-codes.js";
import type { CommonFlags } from "./flags.js";

export interface DemoFlags extends CommonFlags {
  serve?: boolean;
  port?: number;
}

const INTRODUCTION = `A shop charges the wrong postage. A scripted agent stands in for a model and makes two attempts.
All the rest is real: the repository, the workspaces, the test runs and the ledger.
`;

/** Runs three examples in scratch repositories, with a scratch store and none of the user's settings or logins. */
export async function showDemo({ serve, ...flags }: DemoFlags, context: Context): Promise<number> {
  const { cbc, terminal, terminalOptions } = context;
  const folder = mkdtempSync(join(realPath(tmpdir()), "cbc-demo-"));
  try {
    cpSync(join(PACKAGE_ROOT, "examples/shipping_quote"), join(folder, "task"), { recursive: true });
    await commitAll(join(folder, "task/workspace"));
    const env = {
      PATH: [dirname(process.execPath), process.env.PATH].join(delimiter),
      HOME: join(folder, "home"),
      CBC_HOME: join(folder, "store"),
    };
    const options = { ...flags, ...terminalOptions, env };

    terminal.progress({ text: INTRODUCTION });
    const result = await cbc.run(join(folder, "task/task.yaml"), options);
    if (result.verification.status !== "VERIFIED") {
      terminal.result(result);
      return exitCodeOf(result);
    }

    const delivered =
      result.state === "completed" ? result : await cbc.approve(result.run_id, { ...options, by: "the demo" });
    // People read each story as it ends. A script gets one object, at the very end.
    if (!flags.json) terminal.answer(null, (paint) => summaryOf(delivered, paint, { withNext: false }));
    cpSync(join(PACKAGE_ROOT, "examples/two_decimals"), join(folder, "prices"), { recursive: true });
    await commitAll(join(folder, "prices/workspace"));
    terminal.progress({ text: "\nNext, a second agent writes tests from the goal, and never sees the change.\n" });
    const story = await playChallenge(join(folder, "prices"), options, context);
    terminalOptions.signal?.throwIfAborted();
    if (!flags.json) terminal.answer(null, (paint) => describeChallengeStory(story, paint));
    const tour = await tourShop(join(folder, "shop"), options, context);
    if (!flags.json) terminal.answer(null, (paint) => describeTour(tour, paint));
    if (serve) return await (await import("./demo-dashboard.js")).serveDemo(folder, options, context);

    const ledger = await cbc.verifyLedger(options);
    terminal.answer({ ...delivered, two_decimals: story.result, legacy_shop: tour }, (paint) =>
      [
        `\nThe ledger holds ${plural(ledger.events, "event")}, and its hash chain is ${ledger.intact ? "intact" : "broken"}.`,
        `${paint("cyan", "cbc demo --serve")} shows runs like these in the dashboard.`,
        `In a repository of your own, try ${paint("cyan", "cbc verify")}, ${paint("cyan", "cbc scan")} or ${paint("cyan", 'cbc solve "what should change"')}.\n`,
      ].join("\n"),
    );
    return ledger.intact ? EXIT.done : EXIT.refuted;
  } finally {
    remove(folder);
  }
}

async function commitAll(folder: string): Promise<void> {
  const git = new Git({ cwd: folder, env: { GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" } });
  await git.text("init", "--quiet", "--initial-branch=main");
  await git.text("add", "--all");
  await git.text("-c", "user.name=cbc", "-c", "user.email=cbc@localhost", "commit", "--quiet", "--message=Start");
}
