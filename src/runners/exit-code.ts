import { watchReports } from "./reports/watch.js";
import type { Detected, Project, Runner } from "./runner.js";

/** Any command at all. It counts as one test, which passes if the command does, beside those that it reports. */
export const exitCode: Runner = {
  name: "exit-code",
  recognises: () => false,
  detect: detectMake,

  async prepare(request) {
    const { command, check } = request;
    const reports = watchReports(request);
    return {
      command,
      env: {},
      onLine: reports.onLine,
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
          ...(await reports.results()),
        ];
      },
    };
  },
};

/** In the order in which make looks for them. */
export const MAKEFILES = ["GNUmakefile", "makefile", "Makefile"];

async function detectMake(project: Project): Promise<Detected[]> {
  const makefile = MAKEFILES.find((name) => project.files.includes(name));
  const text = (makefile && (await project.read(makefile))) ?? "";
  const target = ["test", "check"].find((name) =>
    new RegExp(`^([\\w-]+ +)*${name}( +[\\w-]+)* *:(?!=)`, "m").test(text),
  );
  return target ? [{ command: `make ${target}`, cwd: "" }] : [];
}
