import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";

/** The Encoding Standard's `decode`: UTF-8, unless a byte-order mark says UTF-16. What is not valid becomes U+FFFD. */
export function decode(bytes: Uint8Array): string {
  return legacyHookDecode(bytes, "utf-8");
}
