import type { Runner } from "./runner.js";

/** Any command at all. It counts as one test, which passes if the command does. */
export const exitCode: Runner = {
  name: "exit-code",
  recognises: () => false,

  prepare: async ({ command, check }) => ({
    command,
    env: {},
    async results({ code, output }) {
      const passed = code !== null && check.success_exit_codes.includes(code);
      const message = `exit status ${code ?? "none: it was killed"}\n${output}`;
      return [
        {
          kind: "script",
          file: null,
          titles: [check.name],
          ...(passed ? { status: "passed" } : { status: "failed", message }),
        },
      ];
    },
  }),
};
