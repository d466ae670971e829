import { printable } from "../../core/text.js";
import type { DoctorItem } from "../../index.js";
import { columns, type Paint } from "../../views/style.js";
import type { RegisterCommand } from "../context.js";
import { EXIT } from "../exit-codes.js";
import { type CommonFlags, commonFlags, isolationFlag } from "../flags.js";

const STATUS_STYLE = { ok: "green", warning: "yellow", fault: "red" } as const;

export const doctor: RegisterCommand = (program, perform) => {
  const command = program.command("doctor").description("check git, isolation, the agents and this project's checks");
  commonFlags(isolationFlag(command)).action((flags: CommonFlags) =>
    perform(flags, async ({ cbc, terminal, terminalOptions }) => {
      terminal.progress({ text: "Trying the set-up and the project's checks", pending: true });
      const diagnoses = await cbc.doctor({ ...flags, ...terminalOptions });
      const ok = diagnoses.every(({ status }) => status !== "fault");
      terminal.answer({ ok, diagnoses }, (paint) => table(diagnoses, paint));
      return ok ? EXIT.done : EXIT.usage;
    }),
  );
};

function table(diagnoses: readonly DoctorItem[], paint: Paint): string {
  const rows = columns(diagnoses.map(({ status, subject, detail }) => [status, printable(subject), printable(detail)]));
  return diagnoses
    .map(({ status, remedy }, index) => {
      const [label = "", subject = "", detail = ""] = rows[index] ?? [];
      const advice = remedy
        ? `${" ".repeat(label.length + subject.length + 4)}${paint("dim", printable(remedy))}\n`
        : "";
      return `${paint(STATUS_STYLE[status], label)}  ${subject}  ${detail}\n${advice}`;
    })
    .join("");
}
