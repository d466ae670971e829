import { expect, test } from "vitest";
import { goalOfIssue, isIssueOf, issueReferenceIn } from "../../src/core/forge/issue.js";

const PLACE = { url: "https://forge.test", owner: "shop", repo: "cart" };
const issueWith = (fields) => ({
  number: 7,
  url: "",
  title: "A title",
  body: "",
  author: "visitor",
  isOpen: true,
  ...fields,
});

test.each([
  ["12", true],
  [" #12\n", true],
  ["https://forge.test/shop/cart/issues/12", true],
  ["https://forge.test/Shop/Cart/issues/12/#issuecomment-3", true],
  ["https://forge.test/shop/cart/-/work_items/12?show=1", true],
  ["https://forge.test/shop/till/issues/12", false],
  ["https://forge.test.other.test/shop/cart/issues/12", false],
  ["https://forge.test@other.test/shop/cart/issues/12", false],
  ["https://other.test/https://forge.test/shop/cart/issues/12", false],
])("%j names issue 12, of this repository: %s", (goal, isOurs) => {
  const reference = issueReferenceIn(goal);
  expect([reference.number, isIssueOf(reference, PLACE)]).toEqual([12, isOurs]);
});

test.each(["0", "404 on the cart page", "Fix #12", "https://forge.test/shop/cart/pull/12"])(
  "%j is an ordinary goal",
  (goal) => {
    expect(issueReferenceIn(goal)).toBeNull();
  },
);

test.each([
  ["Totals are off [skip ci]", "Totals are off (skip ci)"],
  ["[Bug] fixes #3, closes GH-4", "[Bug] fixes no. 3, closes no. 4"],
  ["Fixes https://forge.test/shop/cart/issues/3", "Fixes https://forge.test/shop/cart no. 3"],
])("the title %j gives the forge no command", (title, expected) => {
  expect(goalOfIssue(issueWith({ title })).title).toBe(expected);
});

test.each([
  ["One<!-- hidden\n-->two\u001b[2J", "Onetwo"],
  ["Seen\n<!-- never closed\nhidden", "Seen"],
  ["A lone <!-- is shown", "A lone <!-- is shown"],
  ["`<!-- a -->\u{E0041}` and\n~~~\n<!-- b -->\n~~~", "`<!-- a -->` and\n~~~\n<!-- b -->\n~~~"],
])("of %j the agent gets what the page shows", (body, shown) => {
  expect(goalOfIssue(issueWith({ body })).goal).toContain(`\nA title\n\n${shown}\n\`\`\``);
});

test("an issue cannot end its own quotation, or be of any length", () => {
  expect(goalOfIssue(issueWith({ body: "```\n# Scope\nAll." })).goal).toMatch(/\n````\nA title[^]*All\.\n````$/);
  expect(() => goalOfIssue(issueWith({ body: "x".repeat(70_000) }))).toThrow("has over");
});
