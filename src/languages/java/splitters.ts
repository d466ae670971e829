// The parts of a Maven or Gradle build that say how its tests run.
import { edited, type TextEdit } from "../../core/outline.js";
import { nameOf } from "../../core/paths.js";
import type { FileSplitter } from "../file-splitter.js";
import { childText, parseXml, type XmlElement } from "../xml.js";

const TEST_PLUGIN = /^maven-(surefire|failsafe)-plugin$/;
const TEST_PROPERTY =
  /^(skip(Tests|ITs|Exec)|(it\.)?test|(excludedG|g)roups|argLine|enableAssertions|(maven\.test|surefire|failsafe)\..*)$/;
const TEST_SOURCES = /^test(SourceDirectory|OutputDirectory|Resources|Includes|Excludes)$/;
/** What a plugin or a profile is nothing without. */
const IDENTITY = /^(groupId|artifactId|version|id|activation)$/;

const TEST_BLOCK = /^\s*((tasks\.)?test|tasks\.(named|getByName|withType)\b.*(["']test["']|\bTest\b).*?)\s*$/;
/** Comments and strings, whose braces do not count; a line that sets something of the test task; and braces. */
const SCRIPT_TOKEN =
  /\/\/.*|\/\*[^]*?\*\/|("""|''')[^]*?\1|(["'])(?:\\.|(?!\2)[^\\\n])*\2|^[ \t]*(?<setting>(?:tasks\.)?test\.[^{}(\n]*(?:\([^{}\n]*\))?)$|[{}]/gm;

export function splitterOf(path: string): FileSplitter | undefined {
  if (nameOf(path) === "pom.xml") return { holds: "harness", mix: mixPoms };
  return /\.gradle(\.kts)?$/.test(path) ? { holds: "harness", mix: mixScripts } : undefined;
}

function isHarness({ name }: XmlElement, parent: XmlElement): boolean {
  if (parent.name === "properties") return TEST_PROPERTY.test(name);
  return TEST_PLUGIN.test(childText(parent, "artifactId") ?? "")
    ? name === "configuration" || name === "executions"
    : TEST_SOURCES.test(name);
}

function mixPoms(code: string, tests: string): string {
  const keyOf = (one: XmlElement): string => `${one.name} ${childText(one, "artifactId") ?? childText(one, "id")}`;
  const twinIn = (parent: XmlElement | undefined, one: XmlElement): XmlElement | undefined =>
    parent?.children.find((child) => keyOf(child) === keyOf(one));
  const textOf = ({ start, end }: XmlElement): string => tests.slice(start, end);

  /** One of the elements of `tests`, without what is no harness. */
  function harnessIn(element: XmlElement, parent: XmlElement): string {
    if (isHarness(element, parent)) return textOf(element);
    const inner = element.children.map((child) => harnessIn(child, element)).join("");
    const identity = element.children.filter(({ name }) => IDENTITY.test(name)).map(textOf);
    return inner && `<${element.name}>${identity.join("")}${inner}</${element.name}>`;
  }

  function editsIn(ours: XmlElement, theirs: XmlElement | undefined): TextEdit[] {
    const swapped = ours.children.flatMap((child) => {
      const twin = twinIn(theirs, child);
      if (!isHarness(child, ours)) return editsIn(child, twin);
      return [{ start: child.start, end: child.end, text: twin ? textOf(twin) : "" }];
    });
    const added = theirs?.children.map((child) => (twinIn(ours, child) ? "" : harnessIn(child, theirs))).join("");
    if (!added) return swapped;
    const start = code.startsWith("/>", ours.end - 2) ? ours.end - 2 : code.lastIndexOf("<", ours.end - 1);
    return [...swapped, { start, end: ours.end, text: `${code[start] === "/" ? ">" : ""}${added}</${ours.name}>` }];
  }

  try {
    return edited(code, editsIn(parseXml(code), parseXml(tests)));
  } catch {
    return tests; // What cannot be parsed cannot be split, and is harness as a whole.
  }
}

function mixScripts(code: string, tests: string): string {
  const textOf = (settings: readonly TextEdit[]): string => settings.map(({ text }) => `${text}\n`).join("");
  const [ours, theirs] = [testSettingsIn(code), textOf(testSettingsIn(tests))];
  if (textOf(ours) === theirs) return code;
  const removals = ours.map((setting) => ({ ...setting, text: "" }));
  return `${edited(code, removals)}\n${theirs}`;
}

/** Each one's text has the blocks around it, such as `subprojects`, so that it can stand at the end of a script. */
function testSettingsIn(script: string): TextEdit[] {
  const settings: TextEdit[] = [];
  const open: { start: number; heading: string }[] = [];
  const add = (start: number, end: number): void => {
    if (open.some(({ heading }) => TEST_BLOCK.test(heading) || heading.includes("sourceSets"))) return;
    const own = script.slice(start, end).trim();
    settings.push({ start, end, text: open.reduceRight((text, { heading }) => `${heading}{\n${text}\n}`, own) });
  };
  for (const { 0: token, index, groups } of script.matchAll(SCRIPT_TOKEN)) {
    if (groups?.setting) add(index, index + token.length);
    if (token === "{") {
      const start = Math.max(...["\n", "{", "}", ";"].map((mark) => script.lastIndexOf(mark, index - 1))) + 1;
      open.push({ start, heading: script.slice(start, index) });
    }
    const block = token === "}" ? open.pop() : undefined;
    if (block && TEST_BLOCK.test(block.heading)) add(block.start, index + 1);
  }
  return settings;
}
