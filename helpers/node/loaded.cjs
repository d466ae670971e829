// Tells cbc which of the files that it watches a process has loaded. Saying nothing is safe: cbc then breaks them, to see.
const { appendFileSync } = require("node:fs");
const { pathToFileURL } = require("node:url");
const { request } = require("./report.cjs");

function reportLoaded(isLoaded) {
  const files = request.watch.filter(isLoaded);
  if (files.length > 0) appendFileSync(request.loaded, `${files.join("\n")}\n`);
}

/** A debugger that attaches is told of every script so far, whichever loader it came through. */
function reportScripts() {
  const urls = new Set();
  try {
    const session = new (require("node:inspector").Session)();
    session.connect();
    session.on("Debugger.scriptParsed", ({ params }) => urls.add(params.url));
    session.post("Debugger.enable");
    session.disconnect();
    reportLoaded((file) => urls.has(file) || urls.has(pathToFileURL(file).href));
  } catch {
    // This Node has no inspector, or the tests have taken the file system away.
  }
}

module.exports = { reportLoaded, reportScripts };
