import { type Command, InvalidArgumentError } from "commander";
import { printable } from "../../core/text.js";
import type { ServeOptions } from "../../server/serve.js";
import type { Context, RegisterCommand } from "../context.js";
import { EXIT } from "../exit-codes.js";
import { type CommonFlags, commonFlags, count, isolationFlag, repeated } from "../flags.js";

interface ServeFlags extends CommonFlags, Pick<ServeOptions, "host" | "port"> {
  repository?: string[];
  allowHost?: string[];
  allowOrigin?: string[];
  work: boolean;
  parallel?: number;
}

export function portFlag(command: Command): Command {
  return command.option("--port <n>", "the port to listen on; 0 takes any that is free (default: 8765)", (value) => {
    if (/^\d+$/.test(value) && Number(value) <= 65_535) return Number(value);
    throw new InvalidArgumentError("It must be a whole number from 0 to 65535.");
  });
}

export const serve: RegisterCommand = (program, perform) => {
  const command = portFlag(program.command("serve"))
    .alias("api")
    .description("serve the dashboard and the HTTP API, and work the queue")
    .option("--host <address>", "the address to listen on (default: 127.0.0.1)")
    .option(
      "--repository <dir|url>",
      "a project that requests may work in; repeatable (default: the current one)",
      repeated,
    )
    .option("--allow-host <name>", "a further name that the server answers to; repeatable", repeated)
    .option("--allow-origin <origin>", "another site whose pages may call the API; repeatable", repeated)
    .option("--no-work", "leave the queue to other processes")
    .option("--parallel <n>", "how many tasks to work on at a time", count);
  commonFlags(isolationFlag(command)).action((flags: ServeFlags) =>
    perform(flags, (context) =>
      serveUntilInterrupted(context, {
        ...flags,
        repositories: flags.repository,
        allowHosts: flags.allowHost,
        allowOrigins: flags.allowOrigin,
        work: flags.work && { parallel: flags.parallel },
      }),
    ),
  );
};

async function serveUntilInterrupted({ terminal, terminalOptions }: Context, options: ServeOptions): Promise<number> {
  const log = (await import("../../system/log.js")).openLog();
  const { url, link, repositories, closed } = await (await import("../../server/serve.js")).serve({
    ...options,
    signal: terminalOptions.signal,
    log,
    onNotice: (message) => log.warn(message),
    work: options.work !== false && {
      ...options.work,
      onResult: ({ task_id, run_id, state, title, verification }) =>
        log.info("run at rest", { task_id, run_id, state, verdict: verification.status, title }),
    },
  });
  const works = options.work !== false;
  terminal.answer({ url, link, repositories, works }, (paint) =>
    [
      `Dashboard  ${paint("cyan", link)}`,
      `API        ${url}`,
      `Projects   ${printable(repositories.join(", ")) || "none: give --repository DIR to see its runs and submit tasks"}`,
      `Queue      ${works ? "worked by this server" : "left to `cbc run` or `cbc worker`"}`,
      paint("dim", "Ctrl-C ends it. Tasks at work go back in the queue.\n"),
    ].join("\n"),
  );
  await closed;
  return EXIT.done;
}
