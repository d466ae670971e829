// Every HTTP request that cbc makes. Node's own `fetch` ignores the proxy variables, which git obeys.
import { memoised } from "../core/memoised.js";

const LOOPBACK = "localhost,127.0.0.1,[::1]";

const fetchThrough = memoised(async (httpProxy: string, httpsProxy: string, noProxy: string): Promise<typeof fetch> => {
  // In the bundle, a CommonJS package that is loaded on demand has only a default export.
  const { default: undici } = await import("undici");
  const dispatcher = new undici.EnvHttpProxyAgent({
    httpProxy: withScheme(httpProxy),
    httpsProxy: withScheme(httpsProxy),
    noProxy: noProxy === "*" ? noProxy : `${noProxy},${LOOPBACK}`,
    // Many proxies open a tunnel only to port 443, so plain HTTP is forwarded instead.
    proxyTunnel: false,
  });
  const own = undici.fetch as (url: unknown, init: object) => Promise<unknown>;
  return (url, init) => own(url, { ...init, dispatcher }) as Promise<Response>;
});

/** `fetch`, through the proxy that this process's `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY` call for. */
export const httpFetch: typeof fetch = async (url, init) => {
  const [http, https] = [variable("http_proxy"), variable("https_proxy")];
  return (http || https ? await fetchThrough(http, https, variable("no_proxy")) : fetch)(url, init);
};

function variable(name: string): string {
  return (process.env[name] || process.env[name.toUpperCase()] || "").trim();
}

function withScheme(proxy: string): string {
  return proxy === "" || proxy.includes("://") ? proxy : `http://${proxy}`;
}
