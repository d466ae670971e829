import { pythonPath } from "../languages/python/paths.js";
import { openChannel } from "./helper-report.js";
import { starts } from "./launchers.js";
import { unittestCommands } from "./python.js";
import type { Runner } from "./runner.js";
import { unittest } from "./unittest.js";

export const pytest: Runner = {
  name: "pytest",
  isLight: true,
  recognises: (words) => starts(/^py\.?test(-3)?$/, words),

  async prepare(request) {
    const channel = openChannel(request);
    let isMissing = false;
    return {
      command: request.command,
      env: {
        ...channel.env,
        PYTHONPATH: pythonPath(request),
        PYTEST_PLUGINS: [request.check.env.PYTEST_PLUGINS ?? [], "cbc_pytest"].flat().join(","),
      },
      loaded: () => channel.loaded(),
      async results({ output }) {
        isMissing = !channel.started() && /No module named '?pytest\b/.test(output);
        return isMissing ? null : channel.results();
      },
      // Nobody asked for pytest by name, and these tests may do without it.
      async again() {
        const { check, project } = request;
        const commands = isMissing && check.origin === "detected" ? await unittestCommands(project, check.cwd) : [];
        return commands.length > 0 ? unittest.prepare({ ...request, command: commands.join("; ") }) : null;
      },
    };
  },
};
