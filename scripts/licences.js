// The bundles hold other people's code, so the package carries their licences.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";

/** `inputs` are the paths of the files that went into the bundles. */
export function writeLicences(file, inputs) {
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  const sections = [...folders]
    .sort((a, b) => a.localeCompare(b))
    .map((folder) => {
      const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
      const texts = readdirSync(folder)
        .filter((entry) => /^(licen[cs]e|notice)/i.test(entry))
        .map((entry) => readFileSync(`${folder}/${entry}`, "utf8").trim());
      return [`## ${name} ${version} (${license})`, ...texts].join("\n\n");
    });
  writeFileSync(file, `${["# Licences of the bundled packages", ...sections].join("\n\n")}\n`);
}
