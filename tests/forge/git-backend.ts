import { execFileSync } from "node:child_process";

/** Answers git's own requests for the bare repositories below `root`. A person's password is "password". */
export function answerGit(root, isToken, { method, url, headers, body }) {
  const [login, secret] = atob(headers.authorization?.replace("Basic ", "") ?? "").split(":");
  if (!(login === "x-access-token" ? isToken(secret) : secret === "password"))
    return { status: 401, headers: { "www-authenticate": "Basic" }, body: {} };
  const env = {
    ...{ PATH: process.env.PATH, GIT_PROJECT_ROOT: root, GIT_HTTP_EXPORT_ALL: "1", REMOTE_USER: login },
    ...{ REQUEST_METHOD: method, PATH_INFO: url.pathname, QUERY_STRING: url.search.slice(1) },
    ...{
      CONTENT_TYPE: headers["content-type"],
      HTTP_CONTENT_ENCODING: headers["content-encoding"],
      GIT_PROTOCOL: headers["git-protocol"],
    },
  };
  const output = execFileSync("git", ["http-backend"], {
    env,
    input: body.length > 0 ? body : undefined,
    stdio: "pipe",
  });
  const gap = output.indexOf("\r\n\r\n");
  return {
    status: 200,
    headers: { "content-type": /Content-Type: (.*)/.exec(output.subarray(0, gap))[1] },
    body: output.subarray(gap + 4),
  };
}
