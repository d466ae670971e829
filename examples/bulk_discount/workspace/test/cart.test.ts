import { expect, test } from "vitest";
import { subtotal } from "../src/cart";

test("adds up the lines", () => {
  expect(subtotal([{ cents: 250, quantity: 2 }, { cents: 100, quantity: 1 }])).toBe(600);
});
