// The pieces that both kinds of certificate are made of.
import type { Verdict } from "../../core/verdict/verdict.js";
import { type Content, Html, html } from "./html.js";
import { STYLESHEET } from "./stylesheet.js";

export type Tone = "good" | "bad" | "doubt" | "quiet";

const MARKS: Record<Tone, string> = { good: "✓", bad: "✕", doubt: "!", quiet: "–" };
export const VERDICT_TONES: Record<Verdict, Tone> = {
  VERIFIED: "good",
  FALSIFIED: "bad",
  TIMED_OUT: "doubt",
  UNPROVEN: "doubt",
};

const WAITS: Readonly<Record<string, string>> = {
  waiting_human: "waiting for a person",
  waiting_capacity: "waiting for capacity",
};

export const words = (name: string): string => WAITS[name] ?? name.replaceAll("_", " ");
export const moment = (time: string): string => `${time.slice(0, 10)} ${time.slice(11, 19)} UTC`;
export const dollars = (amount: number): string => `$${amount.toFixed(amount > 0 && amount < 0.1 ? 4 : 2)}`;

export function badge(tone: Tone, text: string): Html {
  return html`<span class="badge ${tone}"><span aria-hidden="true">${MARKS[tone]}</span> ${words(text)}</span>`;
}

export function verdictBadge(verdict: Verdict | null | undefined): Html {
  return verdict ? badge(VERDICT_TONES[verdict], verdict) : badge("quiet", "no verdict");
}

export function section(id: string, title: string, body: Content): Html {
  return html`<section id="${id}"><h2>${title}</h2>${body}</section>\n`;
}

export function table(headings: readonly string[], rows: readonly (readonly Content[])[]): Html {
  const head = headings.map((heading) => html`<th scope="col">${heading}</th>`);
  const body = rows.map((cells) => html`<tr>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>\n`);
  return html`<div class="scroll"><table><thead><tr>${head}</tr></thead><tbody>${body}</tbody></table></div>`;
}

/** Named values, without those that are absent. */
export function definitions(kind: "facts" | "figures", values: Readonly<Record<string, Content>>): Html {
  const present = Object.entries(values).filter(([, value]) => value);
  return html`<dl class="${kind}">${present.map(([name, value]) => html`<div><dt>${name}</dt><dd>${value}</dd></div>`)}</dl>`;
}

/** A total has no one entry, so it leads to the table of its parts, each of which has. */
export function total(tableId: string, value: Content): Html {
  return html`<a class="total" href="#${tableId}">${value}</a>`;
}

export function stacked(parts: readonly Content[]): Content {
  return parts.map((part) => part && html`<span class="line">${part}</span>`);
}

export function alarm(title: string, text: Content): Html {
  return html`<p class="alarm" role="alert"><strong>${title}</strong> ${text}</p>`;
}

export function page(kind: string, title: string, body: Content): string {
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${title} · ${kind}</title>
<style>${new Html(STYLESHEET)}</style>
</head>
<body><main>
<p class="masthead"><span>Correct by Construction</span><span>${kind}</span></p>
${body}
</main></body>
</html>
`.markup;
}
