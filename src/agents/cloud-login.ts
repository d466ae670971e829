// The credentials with which an agent reaches its model through AWS or Google Cloud.
import { join } from "node:path";
import { isFile, readIfPresent, writeAtomically } from "../system/files.js";
import type { OutsideLogin, Variables } from "./program.js";

export function googleCloudLogin({
  GOOGLE_APPLICATION_CREDENTIALS,
  CLOUDSDK_CONFIG,
  HOME = "/",
}: Variables): OutsideLogin {
  const file =
    GOOGLE_APPLICATION_CREDENTIALS ||
    join(CLOUDSDK_CONFIG ?? join(HOME, ".config/gcloud"), "application_default_credentials.json");
  return isFile(file) ? { env: { GOOGLE_APPLICATION_CREDENTIALS: file }, reads: [file] } : {};
}

/** Of the user's profiles it gets only the one in use, since code that it runs can read what it gets. */
export function awsLogin(variables: Variables, scratch: string): OutsideLogin {
  const { HOME = "/", AWS_PROFILE, AWS_ACCESS_KEY_ID, AWS_BEARER_TOKEN_BEDROCK } = variables;
  if (AWS_BEARER_TOKEN_BEDROCK || (AWS_ACCESS_KEY_ID && !AWS_PROFILE)) return {};
  const files = Object.entries({ AWS_CONFIG_FILE: "config", AWS_SHARED_CREDENTIALS_FILE: "credentials" }).map(
    ([variable, name]) => ({
      variable,
      copy: join(scratch, "aws", name),
      sections: sectionsOf(readIfPresent(variables[variable] || join(HOME, ".aws", name)) ?? ""),
    }),
  );
  const all = files.flatMap(({ sections }) => sections);
  const wanted = new Set([AWS_PROFILE || "default"]);
  for (const name of wanted)
    for (const section of all) if (section.name === name) for (const next of section.needs) wanted.add(next);
  for (const { copy, sections } of files)
    writeAtomically(copy, sections.flatMap(({ name, text }) => (wanted.has(name) ? [text] : [])).join(""), 0o600);

  const usesSso = all.some(({ name, text }) => wanted.has(name) && /^\s*sso_/m.test(text));
  const tokenFiles = [variables.AWS_WEB_IDENTITY_TOKEN_FILE, variables.AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE];
  return {
    env: Object.fromEntries(files.map(({ variable, copy }) => [variable, copy])),
    reads: [
      ...files.map(({ copy }) => copy),
      ...tokenFiles.flatMap((file) => file || []),
      ...(usesSso ? [join(HOME, ".aws/sso/cache")] : []),
    ],
  };
}

/** A profile may take its keys from another, or from a single sign-on session. */
function sectionsOf(ini: string): { name: string; text: string; needs: string[] }[] {
  return ini.split(/^(?=[ \t]*\[)/m).map((text) => ({
    name: /^\s*\[(?:profile\s+)?([^\]]*)\]/.exec(text)?.[1]?.trim() ?? "",
    text,
    needs: [...text.matchAll(/^\s*(source_profile|sso_session)\s*=\s*(\S+)/gm)].map(([, key, name = ""]) =>
      key === "sso_session" ? `sso-session ${name}` : name,
    ),
  }));
}
