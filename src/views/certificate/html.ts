import { printable } from "../../core/text.js";

/** Markup that we wrote. Anything else that goes into a page is text. */
export class Html {
  readonly markup: string;

  constructor(markup: string) {
    this.markup = markup;
  }
}

export type Content = Html | string | number | false | null | undefined | readonly Content[];

function markupOf(content: Content): string {
  if (content instanceof Html) return content.markup;
  if (content === false || content === null || content === undefined) return "";
  if (typeof content === "object") return content.map(markupOf).join("");
  return printable(String(content)).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Escapes all that is put into the template. Attribute values must stand in quotes. */
export function html(template: TemplateStringsArray, ...contents: Content[]): Html {
  return new Html(template.map((markup, index) => markup + markupOf(contents[index])).join(""));
}
