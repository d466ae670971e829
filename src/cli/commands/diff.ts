import { inert } from "../../core/text.js";
import type { Paint, Style } from "../../views/style.js";
import type { Register } from "../context.js";
import { EXIT } from "../exit-codes.js";
import { type CommonFlags, commonFlags } from "../flags.js";

const LINE_STYLE: Readonly<Record<string, Style>> = { "+": "green", "-": "red", "@": "cyan", d: "bold" };

export const diff: Register = (program, perform) => {
  commonFlags(program.command("diff").description("print a run's patch").argument("<id>", "a run or task")).action(
    (id: string, flags: CommonFlags) =>
      perform(flags, async ({ cbc, terminal }) => {
        const patch = await cbc.diff(id, flags);
        // A pipe gets the exact bytes, so that they apply.
        if (!flags.json && !process.stdout.isTTY) process.stdout.write(patch);
        else terminal.answer({ patch: patch.toString() }, (paint) => coloured(patch.toString(), paint));
        return EXIT.done;
      }),
  );
};

function coloured(patch: string, paint: Paint): string {
  return inert(patch).replace(/^.+$/gm, (line) => {
    const style = LINE_STYLE[line.charAt(0)];
    return style ? paint(style, line) : line;
  });
}
