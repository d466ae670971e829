import { expect, test } from "vitest";
import { slugify } from "../src/slugify";

test("joins words", () => {
  expect(slugify("Ten Green Bottles!")).toBe("ten-green-bottles");
});

test("keeps the base of an accented letter", () => {
  expect(slugify("Déjà vu à Zürich")).toBe("deja-vu-a-zurich");
});
