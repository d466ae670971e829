import { join } from "node:path";
import { parse } from "smol-toml";
import { nameOf } from "../../core/paths.js";
import { quote } from "../../system/process/shell.js";
import { type Ecosystem, entriesOf, inEach, type Pin, textAt, valueAt } from "./ecosystem.js";

const CRATES_IO = "registry+https://github.com/rust-lang/crates.io-index";
const SETTINGS = ["config.toml", "config", "credentials.toml"];

export const cargo: Ecosystem = {
  source: "lib.rs",
  isPinFile: (path) => /^Cargo\.(toml|lock)$/.test(nameOf(path)),
  // All crates share one cache.
  folderOf: async () => "",
  pinsIn: (file, text) => (file.endsWith(".lock") ? lockedIn(file, parse(text)) : declaredIn(file, parse(text))),
  takes: (path) => !/(^|\/)(\.cargo\/|rust-toolchain)/.test(path),
  settings: {
    files: SETTINGS.map((name) => `.cargo/${name}`),
    variables: /^CARGO_(REGISTRY|REGISTRIES|HTTP|NET)_\w+$/,
  },

  async install({ cwds, kept, download }) {
    const home = join(kept, "cargo");
    // Links, since a check sees what they lead to only if it holds no credential.
    await download(`(${inEach(cwds, "cargo fetch --offline")}) >/dev/null 2>&1 && exit
mkdir ${quote(home)}
for name in ${SETTINGS.join(" ")}; do ln -s "\${CARGO_HOME:-$HOME/.cargo}/$name" ${quote(home)}; done
export CARGO_HOME=${quote(home)}
${inEach(cwds, "cargo fetch")}`);
    return { downloads: { CARGO_HOME: home } };
  },
};

/** The project's own crates have no source. */
function lockedIn(file: string, lock: unknown): Pin[] {
  return entriesOf(valueAt(lock, "package")).flatMap(([, entry]) => {
    const [name = "", version = "", source] = ["name", "version", "source"].map((key) => textAt(entry, key));
    const from = source === CRATES_IO ? undefined : source?.replace(/^(registry|sparse|git)\+|[?#].*/g, "");
    return source ? [{ name, version, detail: source, file, source: from }] : [];
  });
}

/** At any depth, as under `target` and `workspace`. */
function declaredIn(file: string, table: unknown): Pin[] {
  return entriesOf(table).flatMap(([key, value]) =>
    /^((dev|build)-)?dependencies$|^crates-io$/.test(key)
      ? entriesOf(value).flatMap(([name, wanted]) => {
          const source = textAt(wanted, "git") ?? textAt(wanted, "registry-index");
          const pin = { name, version: null, detail: JSON.stringify(wanted), file, group: file, source };
          return textAt(wanted, "path") === undefined ? [pin] : [];
        })
      : declaredIn(file, value),
  );
}
