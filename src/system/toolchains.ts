import { existsSync } from "node:fs";
import { basename, delimiter, dirname, isAbsolute, join } from "node:path";
import { unique } from "../core/collections.js";
import { contains, readIfPresent, realPath } from "./files.js";

type Variables = Readonly<Record<string, string | undefined>>;

/** Variables that say where a toolchain or a certificate is. */
const LOCATING =
  /^(PYENV_ROOT|VIRTUAL_ENV|CONDA_PREFIX|GOROOT|GOMODCACHE|RUSTUP_HOME|JAVA_HOME|DOTNET_ROOT|VOLTA_HOME|PNPM_HOME|COREPACK_HOME|ASDF_(DATA_)?DIR|MISE_DATA_DIR|UV_PYTHON_INSTALL_DIR|PLAYWRIGHT_BROWSERS_PATH|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|(REQUESTS|CURL)_CA_BUNDLE|PYTHONPATH|NODE_PATH|LD_LIBRARY_PATH)$/;
const SETTINGS =
  /^(PATH|HOME|USER|LOGNAME|SHELL|LANG|LANGUAGE|LC_\w+|TZ|TERM|PYENV_VERSION|GOPATH|GOFLAGS|GOTOOLCHAIN|GOEXPERIMENT|CGO_ENABLED|CARGO_HOME|GRADLE_USER_HOME|RUSTUP_TOOLCHAIN|RUSTFLAGS|CC|CXX|SDKROOT|DEVELOPER_DIR|PKG_CONFIG_PATH)$/;
const PROXIES = /^(https?|no|all)_proxy$/i;
const REGISTRIES =
  /^(npm_config_registry|PIP_(INDEX_URL|CERT)|UV_(INDEX_URL|DEFAULT_INDEX|NATIVE_TLS|SYSTEM_CERTS)|GO(PROXY|SUMDB|PRIVATE))$/i;

/** Where version managers and package caches live in a home folder. None holds a login. */
const IN_HOME = [
  ".pyenv",
  ".rustup",
  ".nvm/versions",
  ".volta",
  ".asdf",
  ".tool-versions",
  ".rbenv",
  ".sdkman/candidates",
  ".m2/repository",
  ".m2/wrapper",
  ".m2/toolchains.xml",
  ".nuget/packages",
  ".local/lib",
  ".local/pipx",
  ".local/share/pipx",
  ".local/share/uv/python",
  ".local/share/uv/tools",
  ".local/share/mise",
  ".local/share/fnm",
  ".local/share/pnpm",
  ".yarn/berry/cache",
  ".cache/node/corepack",
  ".cache/ms-playwright",
];

const MARKS_OF_A_PREFIX = ["lib", "libexec", "conda-meta", "pkg/tool"];

export function pickVariables(variables: Variables, wanted: (name: string) => boolean): Record<string, string> {
  return Object.fromEntries(
    Object.entries(variables).flatMap(([name, value]) => (value !== undefined && wanted(name) ? [[name, value]] : [])),
  );
}

/** The part of an environment that toolchains need. It holds no credential. */
export function toolchainVariables(variables: Variables): Record<string, string> {
  return pickVariables(variables, (name) => LOCATING.test(name) || SETTINGS.test(name));
}

/** For commands that have the network. A registry's address with a login in it needs `pass_env`. */
export function networkVariables(variables: Variables): Record<string, string> {
  return pickVariables(
    variables,
    (name) => PROXIES.test(name) || (REGISTRIES.test(name) && !variables[name]?.includes("@")),
  );
}

export function userCacheFolder({ HOME = "/", XDG_CACHE_HOME }: Variables): string {
  return process.platform === "darwin" ? join(HOME, "Library/Caches") : (XDG_CACHE_HOME ?? join(HOME, ".cache"));
}

/** What a sandbox must be able to read for the programs on PATH to run. */
export function toolchainPaths(env: Variables, home: string): string[] {
  const split = (value = ""): string[] => value.split(delimiter).filter(isAbsolute);
  const cargo = env.CARGO_HOME ?? join(home, ".cargo");
  const gradle = env.GRADLE_USER_HOME ?? join(home, ".gradle");
  const paths = [
    ...split(env.PATH).flatMap((folder) => [folder, installationOf(folder, home)]),
    ...Object.entries(env).flatMap(([name, value]) => (LOCATING.test(name) ? split(value) : [])),
    ...IN_HOME.map((path) => join(home, path)),
    ...["registry", "git"].map((name) => join(cargo, name)),
    ...["caches/modules-2", "wrapper/dists", "jdks"].map((name) => join(gradle, name)),
    ...split(mavenRepositoryIn(home)),
    ...["config.toml", "config"].flatMap((name) => settingsWithoutLogin(join(cargo, name))),
    join(split(env.GOPATH)[0] ?? join(home, "go"), "pkg/mod"),
    installationOf(dirname(process.execPath), home),
  ];
  return unique(paths).filter((path) => existsSync(path) && !contains(realPath(path), home));
}

export function mavenRepositoryIn(home: string): string | undefined {
  const settings = readIfPresent(join(home, ".m2/settings.xml"))?.replace(/<!--[^]*?-->/g, "");
  return /<localRepository>\s*([^<]*[^<\s])/.exec(settings ?? "")?.[1]?.replace(/^\$\{(user\.home|env\.HOME)\}/, home);
}

/** A file that says where packages come from, and the folders that it names; unless it holds a login. */
function settingsWithoutLogin(file: string): string[] {
  const text = readIfPresent(file) ?? "";
  return /token|password|secret|:\/\/[^/\s]*@/i.test(text) ? [] : [file, ...pathsInSettings(text)];
}

/** The local registries and certificates that a package manager's settings name. */
export function pathsInSettings(text: string): string[] {
  const named = text.matchAll(
    /(?:links|index|url|registry|directory|cert|ca_?(?:file|info)|proxy)\w*["']? *[=:] *["']?(?:file:\/\/)?(\/[^\s"',]+)/gi,
  );
  return [...named].map(([, path = ""]) => path);
}

/** The installation that a folder of programs belongs to. A project's or a home's own `bin` brings nothing else along. */
export function installationOf(programs: string, home: string): string {
  const packages = /^.*?\/node_modules(?=\/|$)/.exec(programs)?.[0];
  if (packages) return packages;
  const prefix = dirname(programs);
  const isInstallation =
    basename(programs) === "bin" &&
    !contains(prefix, home) &&
    prefix !== join(home, ".local") &&
    !existsSync(join(prefix, ".git")) &&
    MARKS_OF_A_PREFIX.some((mark) => existsSync(join(prefix, mark)));
  return isInstallation ? prefix : programs;
}
