import { Option } from "commander";
import { ROLES, type Role } from "../../core/access.js";
import { printable } from "../../core/text.js";
import { columns, minuteOf } from "../../views/style.js";
import type { RegisterCommand } from "../context.js";
import { EXIT } from "../exit-codes.js";
import { type CommonFlags, commonFlags } from "../flags.js";

export const token: RegisterCommand = (program, perform) => {
  const group = program.command("token").description("add, list and revoke named tokens for the API and the dashboard");

  const add = group
    .command("add")
    .description("make a token for a person or a program, and print it once")
    .argument("<name>", "whom the ledger will name")
    .addOption(new Option("--role <role>", "what it may do").choices(ROLES).default("viewer"));
  commonFlags(add).action((name: string, flags: CommonFlags & { role: Role }) =>
    perform(flags, async ({ cbc, terminal }) => {
      const added = await cbc.addToken(name, flags.role, flags);
      // In this order no blank line comes before the token, so it can be sent to a file.
      terminal.answer(added, () => `${added.token}\n`);
      terminal.progress({ text: `Added ${name} as ${added.role}. The token is not shown again.` });
      return EXIT.done;
    }),
  );

  commonFlags(group.command("list").description("list the tokens that stand")).action((flags: CommonFlags) =>
    perform(flags, async ({ cbc, terminal }) => {
      const tokens = await cbc.listTokens(flags);
      const rows = tokens.map((own) => [own.name, own.role, `added ${minuteOf(own.added_at)} by ${own.added_by}`]);
      const lines = columns(rows).map((row) => `${printable(row.join("  ").trimEnd())}\n`);
      terminal.answer({ tokens }, () => lines.join("") || "There are none. Add one with `cbc token add NAME`.\n");
      return EXIT.done;
    }),
  );

  const revoke = group
    .command("revoke")
    .description("end a token, at once and on every server")
    .argument("<name>", "whose token it is");
  commonFlags(revoke).action((name: string, flags: CommonFlags) =>
    perform(flags, async ({ cbc, terminal }) => {
      terminal.answer(await cbc.revokeToken(name, flags), () => `Revoked the token of ${printable(name)}.\n`);
      return EXIT.done;
    }),
  );
};
