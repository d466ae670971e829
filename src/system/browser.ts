import { spawn } from "node:child_process";

/** Opens a page on the user's desktop, where there is one. It outlives us, and a failure is of no account. */
export function openInBrowser(url: string): void {
  const isMac = process.platform === "darwin";
  if (!isMac && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY) return;
  spawn(isMac ? "open" : "xdg-open", [url], { detached: true, stdio: "ignore" })
    .on("error", () => {})
    .unref();
}
