import { join } from "node:path";
import { sha256 } from "../system/files.js";

/** Holds this machine's notes on a team's store. It is named by the address, since a forger could choose the id. */
export function folderFor(home: string, address: string): string {
  return join(home, "stores", sha256(address).slice(0, 16));
}
