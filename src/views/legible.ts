// Shows the characters that would reorder or hide the text around them, or that cannot be seen themselves.

/** Joiners and the emoji selector are ordinary after an emoji, or a letter of a script that needs them. */
const UNSEEN =
  /\r(?!\n)|(?![\t\n\r]|(?<=\P{ASCII})(?:\u200c|\u200d|\ufe0f))[\p{Cc}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;
// oxlint-disable-next-line no-control-regex -- finding control characters is the point
const COLOURS = /\u001b\[[\d;]*m/g;

/** For code and prompts, where a reviewer must know of every character. */
export function revealed(text: string): string {
  return text.replace(UNSEEN, (unseen) => `⟨U+${unseen.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}⟩`);
}

/** For logs and messages, where a terminal's colours are only noise. */
export function legible(text: string): string {
  return revealed(text.replace(COLOURS, ""));
}
