import { SaxesParser } from "saxes";
import { SetupError } from "../../core/ports/workspace.js";

export interface JunitCase {
  suites: string[];
  classname: string;
  name: string;
  file: string | undefined;
  line: number | undefined;
  seconds: number | undefined;
  outcome: Outcome;
  /** Node marks a test that is still to do, and writes its failure too. */
  isToDo: boolean;
  message: string;
}

export interface JunitReport {
  cases: JunitCase[];
  /** False if the file ends before its root element does. */
  isWhole: boolean;
}

/** From the weakest to the strongest. A `flakyFailure` or `rerunFailure` is a try that was not the last. */
const OUTCOMES = ["passed", "skipped", "failure", "error"] as const;
type Outcome = (typeof OUTCOMES)[number];

const MAX_DEPTH = 100;

/** The parser takes all from a bare "&" to the next ";" for an entity's name, even if a failure stands between. */
function withAmpersandsEscaped(xml: string): string {
  return xml.replace(/<!\[CDATA\[[^]*?(?:\]\]>|$)|&(?!#?\w+;)/g, (found) => (found === "&" ? "&amp;" : found));
}

/** Reads the test cases, and never the headers' counts. Declared entities are not expanded. Null for other XML. */
export function parseJunit(xml: string): JunitReport | null {
  const parser = new SaxesParser();
  const open: { name: string; attributes: Record<string, string> }[] = [];
  const cases: JunitCase[] = [];
  let root: string | undefined;
  let isWhole = false;
  const isJunit = (): boolean => root === "testsuites" || root === "testsuite";
  const isOutcome = (depth: number): boolean =>
    open[depth - 1]?.name === "testcase" && OUTCOMES.some((outcome) => outcome === open[depth]?.name);
  const explain = (text: string): void => {
    const current = cases.at(-1);
    if (current && isOutcome(open.length - 1)) current.message += text;
  };

  // Real reports hold control characters and unknown entities.
  parser.on("error", () => {});
  parser.on("text", explain);
  parser.on("cdata", explain);
  parser.on("opentag", ({ name, attributes }) => {
    root ??= name;
    isWhole = false;
    if (!isJunit()) return;
    if (open.push({ name, attributes }) > MAX_DEPTH)
      throw new SetupError(`a JUnit report nests more than ${MAX_DEPTH} elements deep`, "");
    const current = cases.at(-1);
    if (name === "testcase") {
      const suites = open.filter((element) => element.name === "testsuite").map((suite) => suite.attributes);
      cases.push({
        suites: suites.map((suite) => suite.name ?? ""),
        classname: attributes.classname ?? "",
        name: attributes.name ?? "",
        file: attributes.file ?? suites.at(-1)?.file,
        line: Number.parseInt(attributes.line ?? "", 10) || undefined,
        seconds: Number(attributes.time?.replaceAll(",", "")) || undefined,
        outcome: "passed",
        isToDo: false,
        message: "",
      });
    } else if (current && isOutcome(open.length - 1)) {
      current.outcome = OUTCOMES.findLast((known) => known === name || known === current.outcome) ?? "error";
      current.isToDo ||= name === "skipped" && attributes.type === "todo";
      explain(`${attributes.message ?? attributes.type ?? ""}\n`);
    }
  });
  parser.on("closetag", () => {
    open.pop();
    isWhole = open.length === 0;
  });
  parser.write(withAmpersandsEscaped(xml.trimStart()));
  return isJunit() ? { cases, isWhole } : null;
}
