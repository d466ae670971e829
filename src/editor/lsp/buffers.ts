import { join } from "node:path";
import { readIfPresent } from "../../system/files.js";

/** The texts that an editor has changed. One that it only reloaded from the disk is not unsaved. */
export class Buffers {
  private readonly root: string;
  private readonly texts = new Map<string, string>();

  constructor(root: string) {
    this.root = root;
  }

  /** With null, the text is the disk's again. */
  set(path: string, text: string | null): void {
    if (text === null) this.texts.delete(path);
    else this.texts.set(path, text);
  }

  unsaved(): string[] {
    for (const [path, text] of this.texts)
      if (normalised(text) === normalised(readIfPresent(join(this.root, path)) ?? "")) this.texts.delete(path);
    return [...this.texts.keys()];
  }
}

/** Editors hide a byte order mark, and add or change line ends. */
function normalised(text: string): string {
  return text
    .replace(/^\uFEFF/, "")
    .replaceAll("\r\n", "\n")
    .trimEnd();
}
