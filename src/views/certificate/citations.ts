import type { LedgerEvent } from "../../core/ledger/events.js";
import { printable } from "../../core/text.js";
import { shortId } from "../style.js";
import { type Content, type Html, html } from "./html.js";
import { moment, section, words } from "./parts.js";

/** Links values to their ledger entries, and sees to it that each of those is in the page. */
export class Citations {
  private readonly entries: Map<number, LedgerEvent>;

  /** `listed` are in the page whether or not they are cited. */
  constructor(listed: readonly LedgerEvent[] = []) {
    this.entries = new Map(listed.map((event) => [event.seq, event]));
  }

  readonly cite = (event: LedgerEvent, value: Content): Html => {
    this.entries.set(event.seq, event);
    return html`<a class="cite" href="#entry-${event.seq}" data-entry="${event.seq}">${value}</a>`;
  };

  /** Call it last. */
  appendix(): Html {
    const events = [...this.entries.values()].sort((a, b) => a.seq - b.seq);
    return section("ledger", "Ledger entries", html`<ol class="entries">${events.map(entry)}</ol>`);
  }
}

export type Cite = Citations["cite"];

function entry(event: LedgerEvent): Html {
  const { seq, at, type, hash } = event;
  const name = "name" in event && html` <span class="soft">${event.name}</span>`;
  return html`<li id="entry-${seq}"><a href="#entry-${seq}"><b>${seq}</b><span>${words(type)}${name}</span><time>${moment(at)}</time><code>${shortId(hash)}</code></a><pre>${visibleJson(event)}</pre></li>\n`;
}

/** What a page would drop from a text is spelt out here, so that the entry keeps its value. */
function visibleJson(event: LedgerEvent): string {
  return JSON.stringify(event, null, 2).replace(/[^ -~\n]/g, (character) =>
    printable(character) ? character : `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
