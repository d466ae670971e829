import { fileURLToPath } from "node:url";

export default {
  root: fileURLToPath(new URL(".", import.meta.url)),
  base: "/ui/",
  logLevel: "warn",
  build: {
    outDir: "../dist/web",
    emptyOutDir: true,
    // The first versions with both light-dark(), on which the themes rest, and AbortSignal.any().
    target: ["chrome123", "firefox124", "safari17.5"],
    license: { fileName: "licenses.md" },
    reportCompressedSize: false,
    // Libraries mark themselves "use client", which means nothing here.
    rolldownOptions: { onLog: (level, log, tell) => log.code === "MODULE_LEVEL_DIRECTIVE" || tell(level, log) },
  },
};
