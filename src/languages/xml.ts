import { SaxesParser } from "saxes";

export interface XmlElement {
  name: string;
  /** Its own text, trimmed. */
  text: string;
  children: XmlElement[];
  start: number;
  end: number;
}

/** The root element. It throws on malformed XML, but not on HTML's entities, which Maven allows. */
export function parseXml(xml: string): XmlElement {
  const parser = new SaxesParser();
  const document: XmlElement = { name: "", text: "", children: [], start: 0, end: xml.length };
  const open = [document];
  parser.on("opentag", ({ name }) => {
    const element = { name, text: "", children: [], start: xml.lastIndexOf("<", parser.position - 1), end: 0 };
    open.at(-1)?.children.push(element);
    open.push(element);
  });
  parser.on("text", (text) => {
    (open.at(-1) ?? document).text += text.trim();
  });
  parser.on("closetag", () => {
    (open.pop() ?? document).end = parser.position;
  });
  parser.on("error", (error) => {
    if (!error.message.includes("undefined entity")) throw error;
  });
  parser.write(xml).close();
  return document.children[0] ?? document;
}

export function childText({ children }: XmlElement, name: string): string | undefined {
  return children.find((child) => child.name === name)?.text;
}

export function descendants({ children }: XmlElement): XmlElement[] {
  return children.flatMap((child) => [child, ...descendants(child)]);
}
