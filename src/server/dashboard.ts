// The dashboard's own files. They hold no data, and a browser must load them before it can send a token.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Hono } from "hono";
import { getMimeType } from "hono/utils/mime";
import { NotFoundError } from "../core/errors.js";
import { isFile } from "../system/files.js";
import { PACKAGE_ROOT } from "../system/installation.js";

export const DASHBOARD_PATH = "/ui";
const FOLDER = join(PACKAGE_ROOT, "dist/web");

export function dashboard(): Hono {
  return new Hono()
    .get("/", (c) => c.redirect(`${DASHBOARD_PATH}/`))
    .get(`${DASHBOARD_PATH}/assets/:name`, (c) => {
      // Only a name that the folder lists is read, so a request never supplies a path.
      const name = readdirSync(join(FOLDER, "assets")).find((own) => own === c.req.param("name"));
      if (!name) return c.notFound();
      return c.body(readFileSync(join(FOLDER, "assets", name)), 200, {
        "Content-Type": getMimeType(name) ?? "application/octet-stream",
        // Its name holds a hash of its content.
        "Cache-Control": "max-age=31536000, immutable",
      });
    })
    .get(`${DASHBOARD_PATH}/*`, (c) => {
      const page = join(FOLDER, "index.html");
      if (!isFile(page)) throw new NotFoundError("the dashboard has not been built", "Run `npm run build`.");
      return c.html(readFileSync(page, "utf8"));
    });
}
