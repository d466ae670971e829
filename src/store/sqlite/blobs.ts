import { existsSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { UsageError } from "../../core/errors.js";
import type { Store } from "../../core/ports/store.js";
import type { Redactor } from "../../core/secrets/redact.js";
import { readIfPresent, sha256, writeDurably } from "../../system/files.js";

/** Texts in files named by their hash. */
export function fileBlobs(
  folder: string,
  redact: Redactor,
): Pick<Store, "putBlob" | "getBlob" | "blobSize" | "removeBlob"> {
  const fileOf = (id: string): string => join(folder, id.slice(0, 2), id.slice(2));
  return {
    async putBlob(text, options) {
      const content = options?.verbatim ? text : redact(text);
      const id = sha256(content);
      if (!existsSync(fileOf(id))) writeDurably(fileOf(id), content, 0o600);
      return id;
    },
    async getBlob(id) {
      const content = readIfPresent(fileOf(id));
      if (content !== null && sha256(content) === id) return content;
      throw new UsageError(`${fileOf(id)} is missing or was changed`, "Restore it from a backup of the store.");
    },
    blobSize: async (id) => statSync(fileOf(id), { throwIfNoEntry: false })?.size ?? null,
    removeBlob: async (id) => rmSync(fileOf(id), { force: true }),
  };
}
