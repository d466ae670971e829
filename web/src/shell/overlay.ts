import { cell } from "../api/cell.js";
import { token } from "../api/token.js";

/** The dialog that is open, of those which any page can open. */
export const overlay = cell<"task" | "shortcuts" | null>(null);
token.subscribe(() => overlay.set(null));
