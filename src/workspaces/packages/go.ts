import { join } from "node:path";
import { nameOf } from "../../core/paths.js";
import { quote } from "../../system/process/shell.js";
import { type Ecosystem, inEach } from "./ecosystem.js";

const REQUIREMENT = /(\S+) (v\d\S*)(?: *\/\/.*)?$/gm;

export const go: Ecosystem = {
  source: "main.go",
  isPinFile: (path) => nameOf(path) === "go.mod",
  // All modules share one cache.
  folderOf: async () => "",
  pinsIn: (file, text) =>
    [...text.matchAll(REQUIREMENT)].flatMap(([line, name = "", version = ""]) =>
      name === "retract"
        ? []
        : { name, version, detail: "", file, group: line.includes("indirect") ? undefined : file },
    ),
  takes: () => true,
  settings: { files: [".config/go/env", ".netrc"], variables: /^GO(PROXY|SUMDB|PRIVATE|NO\w+|INSECURE|ENV)$/ },

  async install({ cwds, kept, download }) {
    const cache = join(kept, "go");
    // The user's cache is enough, or else serves as a proxy for all that it has.
    await download(`(${inEach(cwds, "GOPROXY=off go list -deps -test ./...")}) >/dev/null 2>&1 && exit
export GOPROXY="file://$(go env GOMODCACHE)/cache/download,$(go env GOPROXY)" GOMODCACHE=${quote(cache)}
${inEach(cwds, "go mod download")}`);
    return { downloads: { GOMODCACHE: cache } };
  },
};
