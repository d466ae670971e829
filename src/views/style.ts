import type { Verdict } from "../core/verdict/verdict.js";

export type Style = "bold" | "dim" | "red" | "green" | "yellow" | "cyan";

/** Styles a text that is already safe to print. */
export type Paint = (style: Style, text: string) => string;

export const VERDICT_STYLE: Record<Verdict, Style> = {
  VERIFIED: "green",
  FALSIFIED: "red",
  TIMED_OUT: "yellow",
  UNPROVEN: "yellow",
};

export function shortId(id: string): string {
  return id.slice(0, 10);
}

/** Only a plain first word gets a capital: a path, an identifier and our own name keep their spelling. */
export function capitalised(text: string): string {
  return text.replace(/^(?!cbc\b)\p{Ll}(?=[\p{Ll}']*[.,:;]?(?:\s|$))/u, (letter) => letter.toUpperCase());
}

export function seconds(value: number): string {
  return `${value.toFixed(1)} s`;
}

export function indented(text: string, spaces: number): string {
  return text.replace(/^(?=.)/gm, " ".repeat(spaces));
}

/** Pads cells so that columns line up. */
export function columns(rows: readonly (readonly string[])[]): string[][] {
  const widths: number[] = [];
  for (const row of rows)
    for (const [column, { length }] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, length);
  return rows.map((row) =>
    row.map((cell, column) => (column < row.length - 1 ? cell.padEnd(widths[column] ?? 0) : cell)),
  );
}

/** Nothing, where there are no lines. */
export function titled(title: string, lines: readonly string[], paint: Paint): string[] {
  return lines.length > 0 ? [`${paint("bold", title)}\n${indented(lines.join("\n"), 2)}`] : [];
}

export function dollars(value: number): string {
  return `$${value.toFixed(value > 0 && value < 0.1 ? 3 : 2)}`;
}

export function minuteOf(time: string): string {
  return `${time.slice(0, 16).replace("T", " ")} UTC`;
}
