// Preloaded into a measured process: writes its own use of resources, without its children's, to the file that USAGE names.
const { writeFileSync } = require("node:fs");

process.on("exit", () => writeFileSync(process.env.USAGE, JSON.stringify(process.resourceUsage())));
