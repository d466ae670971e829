// Whether a file holds credentials, judged by its content.
import { credentialsAt } from "../core/secrets/known.js";
import { searchableText } from "../core/secrets/scan.js";

/** The credentials in a file, whatever its name. Placeholders, test fixtures and ordinary code are none. */
export async function credentialsInFile(path: string, content: Buffer): Promise<string[]> {
  return credentialsAt(path, searchableText(content), () => []);
}
