// What `demo --serve` adds: further runs, so that every page has something to show, and then the server.
import { cpSync } from "node:fs";
import { join } from "node:path";
import type { Options } from "../index.js";
import { serve } from "../server/serve.js";
import { openInBrowser } from "../system/browser.js";
import { writeAtomically } from "../system/files.js";
import { PACKAGE_ROOT } from "../system/installation.js";
import { quote } from "../system/process/shell.js";
import type { Context } from "./context.js";
import { EXIT } from "./exit-codes.js";

const EXAMPLES = join(PACKAGE_ROOT, "examples");
const GOAL = "reserve() adds stock when it is given a negative quantity";

export async function serveDemo(
  folder: string,
  given: Options & { port?: number },
  { cbc, terminal }: Context,
): Promise<number> {
  const options = { ...given, onEvent: undefined, config: scriptedConfig(folder) };
  for (const name of ["suites", "greeting", "page_count", "split_bill"])
    cpSync(join(EXAMPLES, name), join(folder, name), { recursive: true });
  const steps: [string, () => Promise<unknown>][] = [
    [
      "Comparing three controllers",
      () => cbc.compare(join(folder, "suites/controllers.yaml"), { ...options, sample: 2 }),
    ],
    [
      "Remediating a task that failed",
      async () => {
        await cbc.submit({
          ...options,
          taskFile: join(folder, "greeting/task.yaml"),
          retryBudget: 1,
          remediate: true,
          candidates: 1,
        });
        await cbc.work({ ...options, once: true });
      },
    ],
    ["Racing three candidates", () => cbc.run(join(folder, "split_bill/task.yaml"), { ...options, candidates: 3 })],
  ];
  terminal.progress({ text: "" });
  for (const [doing, step] of steps) {
    terminal.progress({ text: `${doing}, for the dashboard.` });
    await step();
    options.signal?.throwIfAborted();
  }

  // The store is the demo's own, so all of it is shown.
  const { url, link, closed } = await serve({
    ...options,
    scope: ({ store }) => store,
    repositories: [join(folder, "shop")],
  });
  terminal.answer(
    { url, link },
    (paint) => `Dashboard  ${paint("cyan", link)}

To watch a run live, submit "${GOAL}".
The scripted agent knows only that fix. Ctrl-C ends the demo, and removes all that it made.\n`,
  );
  if (process.stdout.isTTY) openInBrowser(link);
  await closed;
  return EXIT.done;
}

/** With an agent of its own and no reviewer, the demo never uses one that is installed. */
function scriptedConfig(folder: string): string {
  const [file, fix] = [join(folder, "config.yaml"), join(EXAMPLES, "legacy_shop/scripted-fix")];
  const scripted = { program: "command", command: `cp -R ${quote(`${fix}/.`)} .`, expose: [fix] };
  writeAtomically(file, JSON.stringify({ agent: "scripted", agents: { scripted }, reviewer: "none" }));
  return file;
}
