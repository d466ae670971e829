import { pythonPath } from "../languages/python/paths.js";
import { openChannel } from "./helper-report.js";
import { starts } from "./launchers.js";
import type { Runner } from "./runner.js";

export const unittest: Runner = {
  name: "unittest",
  isLight: true,
  recognises: (words) => starts(/^unittest$/, words) && words[words.indexOf("unittest") - 1] === "-m",

  async prepare(request) {
    const channel = openChannel(request);
    return {
      command: request.command.replace(/(?<=\s-m\s+)unittest\b/g, "cbc_unittest"),
      env: { ...channel.env, PYTHONPATH: pythonPath(request) },
      loaded: () => channel.loaded(),
      results: async () => channel.results(),
    };
  },
};
