// Hints are written for a terminal or for a caller of the API. The page has buttons where those have flags and routes.

const FLAG = /(?:^|[\s`(])--[a-z]/;
const ROUTE = /\b(?:GET|POST) \//;
const COMMAND_WITH_A_PAGE = /`cbc (?:show|status|diff|approve|revise|reject|release|goal|rollback|stop|resume)\b/;

/** Our own advice, without the sentences that are of no use on the page. It is not for a person's or an agent's words. */
export function advice(text: string): string {
  return text
    .split(/(?<=[.?!]) (?=[\p{Lu}`])/u)
    .filter((part) => ![FLAG, ROUTE, COMMAND_WITH_A_PAGE].some((pattern) => pattern.test(part)))
    .join(" ");
}
