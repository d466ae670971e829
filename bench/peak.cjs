// Preloaded into a measured process: writes its peak memory, in kilobytes, to the file that PEAK names.
const { writeFileSync } = require("node:fs");

process.on("exit", () => writeFileSync(process.env.PEAK, String(process.resourceUsage().maxRSS)));
