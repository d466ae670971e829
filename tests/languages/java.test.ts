import { describe, expect, test } from "vitest";
import { withoutMissingApi, withRenames } from "../../src/checks/tests/edits/adapt.js";
import { readSource } from "../../src/languages/outline/outline.js";
import { splitterOf } from "../../src/languages/registry.js";

const testsOf = async (members) =>
  (await readSource("CartTest.java", `class CartTest extends TestCase {\n${members}\n}`)).tests;

test.each([
  ["@Test void adds() {}", ["CartTest adds"]],
  ["@org.junit.Test(timeout = 5) public void adds() {}", ["CartTest adds"]],
  ['@ParameterizedTest @CsvSource("1") void adds(int a) {}', ["CartTest adds"]],
  ["@Nested class Empty { @RepeatedTest(2) void isFree() {} }", ["CartTest Empty isFree"]],
  ["public void testAdds() {}", ["CartTest testAdds"]],
  ["@BeforeEach void setUp() {} private void testHelper() {}", []],
])("the tests in %s", async (members, titles) => {
  expect((await testsOf(members)).map((one) => one.titles.join(" "))).toEqual(titles);
});

test.each([
  ["assertEquals(5L, sum(2, 3));", [[5]]],
  ["Assert.assertEquals(sum(2, 3), 1.5f);", [[1.5]]],
  ['assertThat(name()).isEqualTo("tea");', [["tea"]]],
  ["assertEquals(1.0, sum(), 0.1);", [undefined]],
  ["assertThat(items).hasSize(2).contains(a); verify(mail).send(a);", [undefined, undefined]],
  ["assertAll(() -> assertEquals(1, a));", [undefined, undefined]],
  ["cart.add(1).total();", []],
])("the expected values in %s", async (body, expected) => {
  const [{ assertions }] = await testsOf(`@Test void it() { ${body} }`);
  expect(assertions.map(({ equality }) => equality?.expected.parts.map(({ value }) => value))).toEqual(expected);
});

describe("a test class on code with another API", () => {
  const TEXT = `package shop;
import shop.tax.Rate;
import static shop.Sums.total;
class CartTest {
  private final Rate rate = new Rate();
  @Test void taxes() { assertEquals(2, rate.of(10)); }
  @Test void sums() { assertEquals(3, total(1, 2)); }
  @Test void empties() { assertEquals(0, new Cart().size()); }
}
`;
  const gap = { renamed: new Map(), missing: new Set(), missingFiles: [] };
  const left = async (text) => (await readSource("CartTest.java", text)).tests.map(({ titles }) => titles.at(-1));

  test("follows a rename, in its imports too", async () => {
    const renamed = new Map([["total", "sum"]]);
    expect(withRenames(await readSource("CartTest.java", TEXT), null, { ...gap, renamed })).toBe(
      TEXT.replaceAll("total", "sum"),
    );
  });

  test("loses what uses a missing class, and what the compiler rejects", async () => {
    const source = await readSource("CartTest.java", TEXT);
    const without = withoutMissingApi(source, { ...gap, missingFiles: ["src/main/java/shop/tax/Rate.java"] }, []);
    expect([await left(without), without.includes("Rate")]).toEqual([["sums", "empties"], false]);
    expect(await left(withoutMissingApi(source, gap, [8]))).toEqual(["taxes", "sums"]);
  });
});

test.each([
  ["class A { /* an enum of } */ int f() { return 1; } } // }", true],
  ["enum A { B, C }", true],
  ["interface A { int f(); }", false],
  ["class A { static final int LIMIT = 3; }", false],
  ["class A { static class B {} }", false],
])("whether %s is broken as it loads, and not as it compiles", async (text, asItLoads) => {
  const { language } = await readSource("A.java", text);
  const { root } = await readSource("A.java", language.edits.broken(text, "mark"));
  expect([root.descendants("static_initializer").length, root.descendants("ERROR").length > 0]).toEqual(
    asItLoads ? [1, false] : [0, true],
  );
});

describe("a build file", () => {
  const pom = (body) => `<project><name>&copy;</name>${body}</project>`;
  const surefire = (version, rest = "") =>
    `<build><plugins><plugin><artifactId>maven-surefire-plugin</artifactId><version>${version}</version>${rest}</plugin></plugins></build>`;
  const LAX = "<configuration><enableAssertions>false</enableAssertions></configuration>";
  const SKIP = "<skipTests>true</skipTests>";

  test.each([
    [surefire(3, LAX), surefire(2), surefire(3)],
    [surefire(3), surefire(2, LAX), surefire(3, LAX)],
    ["", surefire(2, LAX), surefire(2, LAX)],
    ["", surefire(2), ""],
    [`<properties><a>1</a>${SKIP}</properties>`, "", "<properties><a>1</a></properties>"],
    ["<properties/>", `<properties><a>1</a>${SKIP}</properties>`, `<properties>${SKIP}</properties>`],
  ])("of Maven's with %j gets the harness of %j", (code, tests, expected) => {
    expect(splitterOf("a/pom.xml").mix(pom(code), pom(tests))).toBe(pom(expected));
  });

  test.each([
    ["a()\ntest { exclude '}' }\nb()", "c()", "a() b()"],
    ["a()\ntest.enabled = false", "tasks.withType<Test> { b() }", "a() tasks.withType<Test> { b() }"],
    [
      "subprojects { a() }",
      "subprojects {\n b()\n test { c { } }\n}",
      "subprojects { a() } subprojects { test { c { } } }",
    ],
    ["tasks.named('test') { a() }\nb()", "tasks.named('test') { a() }", "tasks.named('test') { a() } b()"],
    ["// test {\njar { a() }", "jar { b() }", "// test { jar { a() }"],
  ])("of Gradle's with %j gets the harness of %j", (code, tests, expected) => {
    expect(splitterOf("build.gradle").mix(code, tests).replace(/\s+/g, " ").trim()).toBe(expected);
  });
});
