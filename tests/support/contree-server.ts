// ConTree's published API on loopback. An image is a folder; a run copies it, and really runs its command there.
import { execFileSync, spawn } from "node:child_process";
import { createHash, randomUUID } from "node:crypto";
import { once } from "node:events";
import { lstatSync, mkdirSync, readFileSync, readlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { z } from "zod";
import { readable } from "../../src/system/process/sandbox/mounts.js";
import { toolchainPaths } from "../../src/system/toolchains.js";
import { scratchFolder, writeFiles } from "./project.js";

export const TOKEN = "invented-contree-0123456789";

const Spawn = z.strictObject({
  command: z.string(),
  image: z.string(),
  shell: z.literal(true),
  env: z.record(z.string(), z.string()).default({}),
  timeout: z.int().min(1),
  networking: z.strictObject({ enabled: z.boolean() }).default({ enabled: true }),
  stdin: z.strictObject({ value: z.string(), encoding: z.enum(["ascii", "base64"]) }),
  truncate_output_at: z.int().max(10 * 2 ** 20),
  files: z.record(
    z.string().startsWith("/"),
    z.strictObject({ uuid: z.uuid(), mode: z.string(), uid: z.int(), gid: z.int() }),
  ),
});
const Import = z.strictObject({
  registry: z.strictObject({ url: z.string().startsWith("docker://") }),
  tag: z.string(),
  timeout: z.int(),
});

/** This machine's programs stand for those of every system image. */
function systemMounts() {
  const system = ["/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc", "/opt"].flatMap((path) => {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    return !stats ? [] : stats.isSymbolicLink() ? ["--symlink", readlinkSync(path), path] : ["--ro-bind", path, path];
  });
  return [
    ...system,
    ...readable(toolchainPaths(process.env, process.env.HOME)).flatMap(({ at }) => ["--ro-bind", at, at]),
  ];
}

/** `fault` may answer a request in the server's place, with `[status, body, headers]`. */
export async function startContree(limits = {}) {
  const folder = scratchFolder();
  const [files, tags, operations] = [new Map(), new Map(), new Map()];
  const server = { requests: [], spawns: [], uploaded: 0, mostAtOnce: 0, fault: () => null };
  const own = { instance_max_timeout: 3600, instance_max_concurrency: 8, ...limits };
  const running = () => [...operations.values()].filter(({ status }) => status === "EXECUTING").length;

  function start(job) {
    const source = job.image.startsWith("tag:") ? tags.get(job.image.slice(4)) : job.image;
    const [uuid, image] = [randomUUID(), randomUUID()];
    const root = join(folder, image);
    execFileSync("cp", ["-a", join(folder, source), root]);
    for (const [path, file] of Object.entries(job.files)) {
      mkdirSync(join(root, path, ".."), { recursive: true });
      execFileSync("cp", [join(folder, file.uuid), join(root, path)]);
    }
    const walls = [
      "--unshare-all",
      ...(job.networking.enabled ? ["--share-net"] : []),
      "--die-with-parent",
      "--bind",
      root,
      "/",
    ];
    const child = spawn(
      "bwrap",
      [
        ...walls,
        ...systemMounts(),
        "--proc",
        "/proc",
        "--dev",
        "/dev",
        "--dir",
        "/tmp",
        "--chdir",
        "/",
        "sh",
        "-c",
        job.command,
      ],
      {
        env: { PATH: process.env.PATH, HOME: "/tmp", ...job.env },
      },
    );
    child.stdin.on("error", () => {}).end(Buffer.from(job.stdin.value, job.stdin.encoding));
    const [chunks, state, started] = [{ stdout: [], stderr: [] }, { timed_out: false, oom_killed: false }, Date.now()];
    for (const name of ["stdout", "stderr"]) child[name].on("data", (chunk) => chunks[name].push(chunk));
    const timer = setTimeout(() => (state.timed_out = child.kill("SIGKILL")), job.timeout * 1000);
    const stream = (name) => {
      const bytes = Buffer.concat(chunks[name]);
      return {
        value: bytes.subarray(0, job.truncate_output_at).toString("base64"),
        encoding: "base64",
        truncated: bytes.length > job.truncate_output_at,
      };
    };
    const operation = {
      uuid,
      status: "EXECUTING",
      child,
      result: () => ({ state, stdout: stream("stdout"), stderr: stream("stderr") }),
    };
    child.on("close", (code) => {
      clearTimeout(timer);
      state.exit_code = code ?? -1;
      if (operation.status === "EXECUTING")
        Object.assign(operation, {
          status: "SUCCESS",
          result_image_uuid: image,
          duration: (Date.now() - started) / 1000,
        });
    });
    operations.set(uuid, operation);
    server.spawns.push(job);
    server.mostAtOnce = Math.max(server.mostAtOnce, running());
    return [201, { ...job, uuid }];
  }

  const ROUTES = {
    "GET /whoami": () => [200, { limits: own }],
    "GET /images": ({ query }) => [
      200,
      { images: [...tags].filter(([tag]) => tag.startsWith(query.get("tag"))).map(([tag, uuid]) => ({ tag, uuid })) },
    ],
    "POST /images/import"({ body }) {
      const [uuid, image] = [randomUUID(), randomUUID()];
      mkdirSync(join(folder, image));
      tags.set(Import.parse(JSON.parse(body)).tag, image);
      operations.set(uuid, { uuid, status: "SUCCESS", result_image_uuid: image });
      return [201, { uuid }];
    },
    "PATCH /images/ID/tag": ({ id, body }) => tags.set(JSON.parse(body).tag, id) && [200, { uuid: id }],
    "GET /files/ID": ({ id }) => (files.has(id) ? [200, files.get(id)] : [404, { error: "no such file" }]),
    "POST /files"({ body }) {
      const file = { uuid: randomUUID(), sha256: createHash("sha256").update(body).digest("hex"), size: body.length };
      writeFiles(folder, { [file.uuid]: body });
      files.set(file.sha256, file);
      server.uploaded += body.length;
      return [201, file];
    },
    "POST /instances"({ body }) {
      const job = Spawn.parse(JSON.parse(body));
      if (job.timeout > own.instance_max_timeout) return [400, { error: ["the timeout is too long"] }];
      return running() >= own.instance_max_concurrency ? [429, { error: "too many at once" }] : start(job);
    },
    "GET /operations/ID"({ id, query }) {
      const { child: _, result, ...operation } = operations.get(id);
      const isShown = operation.status === "SUCCESS" || query.get("inflight") === "1";
      return [200, { ...operation, metadata: { result: isShown ? result?.() : null } }, { "retry-after": "0" }];
    },
    "DELETE /operations/ID"({ id }) {
      const operation = operations.get(id);
      if (operation.status !== "EXECUTING") return [409, { error: "it has ended" }];
      operation.status = "CANCELLED";
      operation.child.kill("SIGKILL");
      return [202, {}];
    },
    "GET /inspect/ID/download"({ id, query }) {
      const file = join(folder, id, query.get("path"));
      return lstatSync(file, { throwIfNoEntry: false }) ? [200, readFileSync(file)] : [404, { error: "no such file" }];
    },
    "GET /inspect/ID/archive": ({ id, query }) => [
      200,
      execFileSync("tar", ["-c", "--format=pax", "-C", join(folder, id, query.get("path")), "."]),
    ],
  };

  async function answer(request) {
    const { pathname, searchParams: query } = new URL(request.url, "http://localhost");
    const [id] = /[0-9a-f-]{36,}/.exec(pathname) ?? [];
    const route = `${request.method} ${pathname.replace(/^\/v1/, "").replace(id ?? "ID", "ID")}`;
    const body = await buffer(request);
    server.requests.push(route);
    if (request.headers.authorization !== `Bearer ${TOKEN}`) return [401, { error: "bad token" }];
    if (!request.headers.project) return [400, { error: { detail: "no project" } }];
    return server.fault(route) ?? ROUTES[route]({ id, query, body });
  }

  const http = createServer((request, response) => {
    void answer(request)
      .catch((error) => [400, { error: String(error) }])
      .then(([status, body, headers]) =>
        response.writeHead(status, headers).end(Buffer.isBuffer(body) ? body : JSON.stringify(body)),
      );
  }).listen(0, "127.0.0.1");
  await once(http, "listening");
  const url = `http://127.0.0.1:${http.address().port}`;
  return Object.assign(server, {
    account: { url, token: TOKEN, project: "invented", pauseMs: 10 },
    env: { CONTREE_URL: url, CONTREE_TOKEN: TOKEN, CONTREE_PROJECT: "invented" },
    running,
    close: () => http.close().closeAllConnections(),
  });
}
