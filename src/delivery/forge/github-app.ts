// A GitHub App has a key, and trades it for tokens that last an hour.
import signJwt from "universal-github-app-jwt";
import { UsageError } from "../../core/errors.js";
import type { ForgeAccess } from "./access.js";
import { refused } from "./errors.js";
import { restApi } from "./github-api.js";
import { REPO } from "./pulls.js";

export interface App {
  id: string;
  privateKey: string;
}

interface Issued {
  token: string;
  expires_at: string;
}

/** A push of large files must not outlast its token. */
const LEAST_LIFE_MS = 15 * 60_000;
const CHECK_KEY = "Check CBC_FORGE_APP_ID, and that CBC_FORGE_APP_PRIVATE_KEY holds the text of that App's .pem file.";

const issued = new Map<string, Issued>();

/** A token for this one repository. */
export async function appToken(access: ForgeAccess, app: App): Promise<string> {
  const key = JSON.stringify([access.url, access.owner, access.repo, app]);
  const known = issued.get(key);
  if (known && Date.parse(known.expires_at) - Date.now() > LEAST_LIFE_MS) return known.token;
  const fresh = await issue(access, app);
  issued.set(key, fresh);
  return fresh.token;
}

async function issue(access: ForgeAccess, app: App): Promise<Issued> {
  const { token: jwt } = await signJwt(app).catch(() => {
    throw new UsageError("the App's private key cannot be read", CHECK_KEY);
  });
  const api = restApi(access, { authorization: `Bearer ${jwt}` });
  const { data: installation } = await api.call<{ id: number }>(`GET ${REPO}/installation`).catch(
    refused([401, 404], ({ status, message }) => {
      const install = `Install the App on ${access.owner}/${access.repo}.`;
      throw new UsageError(message, status === 401 ? CHECK_KEY : install);
    }),
  );
  const request = { installation_id: installation.id, repositories: [access.repo] };
  return (await api.call<Issued>("POST /app/installations/{installation_id}/access_tokens", request)).data;
}
