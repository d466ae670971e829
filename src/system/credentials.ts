// Whether a file holds credentials, judged by its content.
import { credentialsIn } from "../core/secrets/scan.js";

const MIB = 2 ** 20;
const MAX_TEXT_BYTES = 16 * MIB;
const MAX_BINARY_BYTES = MIB;

/** The credentials in a file, whatever its name. Placeholders, references to variables and ordinary code are none. */
export async function credentialsInFile(path: string, content: Buffer): Promise<string[]> {
  return credentialsIn(searchableText(content), path);
}

/** Without its NULs, the ASCII in UTF-16 or in a binary file reads as it does in UTF-8. */
export function searchableText(content: Buffer): string {
  const limit = content.subarray(0, MAX_BINARY_BYTES).includes(0) ? MAX_BINARY_BYTES : MAX_TEXT_BYTES;
  return content.toString("utf8", 0, limit).replaceAll("\0", "");
}
