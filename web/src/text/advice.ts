// Hints are written for a terminal or for a caller of the API. The page has buttons where those have flags and routes.

const FLAG = /(?:^|[\s`(])--[a-z]/;
const ROUTE = /\b(?:GET|POST) \//;
const COMMAND_WITH_A_PAGE = /`cbc (?:show|status|diff|approve|revise|reject|release|goal|rollback|stop|resume)\b/;

const sentencesOf = (text: string): string[] => text.split(/(?<=[.?!]) (?=[\p{Lu}`-])/u);

/** Of a sentence with several remedies, those before the first that the page has no use for. */
function usablePart(sentence: string): string {
  const remedies = sentence.split(/(?=[,;] or )/);
  const end = remedies.findIndex((remedy) => [FLAG, ROUTE, COMMAND_WITH_A_PAGE].some((own) => own.test(remedy)));
  if (end === -1) return sentence;
  return end === 0 ? "" : `${remedies.slice(0, end).join("")}.`;
}

export function advice(hint: string): string {
  return sentencesOf(hint).map(usablePart).filter(Boolean).join(" ");
}

/** For a text that may have a hint after it. Its first sentence always stays. */
export function statement(text: string): string {
  const [first = "", ...rest] = sentencesOf(text);
  return `${first} ${advice(rest.join(" "))}`.trimEnd();
}
