// React keeps markup out of the page. These deal with the characters that would reorder or hide the text around them.

/* oxlint-disable no-control-regex -- finding control characters is the point */
const UNSEEN =
  /\r(?!\n)|[\u0000-\u0008\u000b\u000c\u000e-\u001f\u007f-\u009f\u00ad\u061c\u200b\u200e\u200f\u2028-\u202e\u2060\u2066-\u2069\ufeff]/g;
const COLOURS = /\u001b\[[\d;]*m/g;

/** For code and prompts, where a reviewer must know of every character. */
export function revealed(text: string): string {
  return text.replace(UNSEEN, (unseen) => `⟨U+${unseen.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}⟩`);
}

/** For logs and messages, where a terminal's colours are only noise. */
export function legible(text: string): string {
  return revealed(text.replace(COLOURS, ""));
}
