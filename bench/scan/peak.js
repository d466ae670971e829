// Loaded first into a measured process, to leave its peak memory in kilobytes behind.
import { writeFileSync } from "node:fs";

process.on("exit", () => writeFileSync(process.env.PEAK, String(process.resourceUsage().maxRSS)));
