import { join } from "node:path";
import { sha256 } from "../system/files.js";

/** For what a machine notes about a team's store. By its address and not its id, which a forger could choose. */
export function folderFor(home: string, address: string): string {
  return join(home, "stores", sha256(address).slice(0, 16));
}
