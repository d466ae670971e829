import type { Register } from "../context.js";
import { type CommonFlags, commonFlags, isolationFlag, streamFlag } from "../flags.js";

export const demo: Register = (program, perform) => {
  const command = program
    .command("demo")
    .description("watch a wrong change be refuted and a right one verified; needs only Node and git");
  commonFlags(streamFlag(isolationFlag(command))).action((flags: CommonFlags) =>
    perform(flags, async (context) => (await import("../demo.js")).showDemo(flags, context)),
  );
};
