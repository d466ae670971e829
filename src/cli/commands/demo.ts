import { Option } from "commander";
import type { RegisterCommand } from "../context.js";
import type { DemoFlags } from "../demo.js";
import { commonFlags, isolationFlag, streamFlag } from "../flags.js";
import { portFlag } from "./serve.js";

export const demo: RegisterCommand = (program, perform) => {
  const command = program
    .command("demo")
    .description("watch a wrong change be refuted and a right one verified; needs only Node and git")
    .addOption(new Option("--serve", "then open the dashboard on these runs, and on more").conflicts("stream"));
  commonFlags(streamFlag(isolationFlag(portFlag(command)))).action((flags: DemoFlags) =>
    perform(flags, async (context) => (await import("../demo.js")).showDemo(flags, context)),
  );
};
