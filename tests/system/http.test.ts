import { once } from "node:events";
import { createServer } from "node:http";
import { afterAll, afterEach, beforeAll, expect, test, vi } from "vitest";
import { FORGES } from "../../src/delivery/forge/registry.js";
import { httpFetch } from "../../src/system/http.js";
import { makeProject } from "../support/project.js";

/** On loopback, but not at an address that is always reached directly. */
const ELSEWHERE = "127.0.0.2";

const servers = [];
const asked = [];
let [proxy, near, far] = [];

async function listen(host, name) {
  const server = createServer(({ url, headers }, response) => {
    asked.push(`${name} ${url} ${headers["proxy-authorization"] ?? ""}`.trim());
    response.writeHead(404, { "content-type": "application/json" }).end("{}");
  }).on("connect", ({ url }, socket) => {
    asked.push(`${name} CONNECT ${url}`);
    socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
  });
  servers.push(server);
  await once(server.listen(0, host), "listening");
  return `${host}:${server.address().port}`;
}

function setProxies(variables) {
  for (const name of ["http_proxy", "https_proxy", "no_proxy"])
    for (const spelling of [name, name.toUpperCase()]) vi.stubEnv(spelling, variables[spelling]);
}

beforeAll(async () => {
  [proxy, near, far] = await Promise.all([
    listen("127.0.0.1", "proxy"),
    listen("127.0.0.1", "near"),
    listen(ELSEWHERE, "far"),
  ]);
});
afterEach(() => {
  vi.unstubAllEnvs();
  asked.length = 0;
});
afterAll(() => {
  for (const server of servers) server.close().closeAllConnections();
});

test("a proxy gets its login and the request, unless the host is exempt or this machine", async () => {
  setProxies({ http_proxy: `me:word@${proxy}` });
  for (const host of [far, near]) await httpFetch(`http://${host}/a`);
  for (const NO_PROXY of [`other.test, ${ELSEWHERE}`, "*"]) {
    setProxies({ HTTP_PROXY: `http://${proxy}`, NO_PROXY });
    await httpFetch(`http://${far}/b`);
  }
  expect(asked).toEqual([`proxy http://${far}/a Basic ${btoa("me:word")}`, "near /a", "far /b", "far /b"]);
});

test.each(Object.keys(FORGES))("%s is reached through a tunnel, which hides the token from the proxy", async (kind) => {
  setProxies({ HTTPS_PROXY: `http://${proxy}` });
  const forge = await FORGES[kind]({
    url: `https://${far}`,
    owner: "shop",
    repo: "cart",
    token: async () => "invented",
  });
  await expect(forge.read(1)).rejects.toThrow("cannot be reached");
  expect(asked).toEqual([`proxy CONNECT ${far}`]);
});

test("the built command uses the proxy too", async () => {
  const { git, beside, cli, env } = makeProject({ "README.md": "" });
  git("remote", "add", "origin", `http://${far}/shop/cart.git`);
  const config = beside("config.yaml", { forge: { kind: "gitea", url: `http://${far}` } });
  const { stderr } = await cli(["submit", "7", "--config", config], {
    env: { ...env, http_proxy: proxy, no_proxy: "" },
  });
  expect([stderr, asked]).toEqual([
    expect.stringContaining("has no issue 7"),
    [`proxy http://${far}/api/v1/repos/shop/cart/issues/7`],
  ]);
});
