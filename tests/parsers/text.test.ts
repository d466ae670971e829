import fc from "fast-check";
import { expect, test } from "vitest";
import { newDiagnostics } from "../../src/checks/lint/rules/compare.js";
import { parseDiagnostics } from "../../src/checks/lint/rules/parse.js";
import { parseCoverage } from "../../src/core/coverage/formats.js";
import { canonicalJson } from "../../src/core/ledger/chain.js";
import { reasonForDeclining } from "../../src/core/prompts/prompt.js";
import { generic, quoted, splitOutside } from "../../src/languages/behaviour/type-text.js";
import { readSource } from "../../src/languages/outline/outline.js";
import { atTop } from "../../src/languages/probes/edits.js";
import { splitterOf } from "../../src/languages/registry.js";
import { fingerprintOf } from "../../src/languages/syntax/fingerprint.js";
import { Transcript } from "../../src/runners/cargo/transcript.js";
import { comparedIn } from "../../src/runners/plain-values.js";
import { parseJunit } from "../../src/runners/reports/junit.js";
import { TapReader } from "../../src/runners/reports/tap.js";
import { wordCounts } from "../../src/scan/file-facts.js";
import { isEnvelopeSignedBy, payloadOf, signEnvelope } from "../../src/system/crypto/dsse.js";
import { newPrivatePem, signingKeyFrom } from "../../src/system/crypto/keys.js";
import { syntaxOf } from "../support/syntax.js";
import { damage, deliver, delivery, garbled, holds, phrase, some, word } from "./inputs.js";

test("lines are the same in any chunks, with either ending", () => {
  holds(some(fc.oneof(phrase, fc.constant(""))), delivery, (lines, manner) => {
    const seen = [];
    deliver(`${lines.join("\n")}\n`, (line) => seen.push(line), manner);
    expect(seen).toEqual(lines);
  });
});

test("a type gives back its arguments, however they nest", () => {
  const { type } = fc.letrec((tie) => ({
    type: fc.oneof(
      { maxDepth: 3 },
      word,
      phrase.map((text) => JSON.stringify(text)),
      fc
        .tuple(fc.constantFrom("Map<_>", "dict[_]", "{ a: _ }", "(_) => void"), some(tie("type"), 3))
        .map(([form, parts]) => form.replace("_", () => parts.join(", "))),
    ),
  }));
  holds(word, some(type, 3), damage, (name, args, edits) => {
    expect(generic(`typing.${name}[${args.join(", ")}]`)).toEqual({ name, args });
    const broken = garbled(args.join(" | "), edits);
    expect(splitOutside(broken, "|").filter((part) => !broken.includes(part))).toEqual([]);
  });
  holds(some(phrase), (lines) => quoted(JSON.stringify(lines.join("\n"))) === lines.join("\n"));
});

test("a fingerprint forgets layout, comments and quotes, and no token", () => {
  const gap = fc.constantFrom("", " ", "\r\n\t", " /* why */ ");
  const call = (words, space, mark) => `f(${words.map((one) => `${space}${mark}${one}${mark}`).join()});`;
  const of = (text) => syntaxOf("javascript", text).then(fingerprintOf);
  return fc.assert(
    fc.asyncProperty(some(word), gap, async (words, space) => {
      const plain = await of(call(words, "", '"'));
      expect(await of(call(words, space, "'"))).toBe(plain);
      expect(
        await of(
          call(
            words.map((one) => one.concat(" ")),
            "",
            '"',
          ),
        ),
      ).not.toBe(plain);
    }),
  );
});

test("a changed doctest belongs to the tests, whatever its prose and its line endings", () => {
  const prose = fc.constantFrom("Adds.", "Adds, because we use it.");
  const FILES = {
    "a.py": (words, expected) => `def f():\n    """${words}\n\n    >>> f()\n    ${expected}\n    """\n    return 1\n`,
    "a.rs": (words, expected) => `//! ${words}\n//! \`\`\`\n//! assert_eq!(f(), ${expected});\n//! \`\`\`\nfn f() {}\n`,
  };
  return fc.assert(
    fc.asyncProperty(fc.constantFrom(...Object.keys(FILES)), prose, delivery, async (path, words, { ending }) => {
      const [before, after] = [1, 2].map((expected) => FILES[path](words, expected).replaceAll("\n", ending));
      expect(await splitterOf(path).mix(after, before)).toBe(before);
    }),
    { numRuns: 40 },
  );
});

test.each(["#!/bin/sh\r\n", "from __future__ import annotations\r\n"])("%j stays first", (first) => {
  expect(atTop(`${first}rest`, "planted")).toBe(`${first}planted\nrest`);
});

test("a long chain of calls is no test, and a table is one", async () => {
  const text = `test${".a()".repeat(60)}?.b("x", () => {});\ntest.each([[f(1)]])("y", () => {});`;
  expect((await readSource("a.js", text)).tests.map(({ titles }) => titles)).toEqual([["y"]]);
});

test("every name of a file is among its mentions, as often as it occurs", () => {
  const name = fc.stringMatching(/^[ab_$]{3}$/);
  holds(some(name, 20), fc.constantFrom(" ", "\r\n", ".", "é"), (names, gap) => {
    const counts = wordCounts(names.join(gap));
    expect([...counts.keys()]).toEqual([...new Set(names)]);
    for (const one of [...names, "absent"])
      expect(counts.get(one) ?? 0).toBe(names.filter((other) => other === one).length);
  });
});

test("canonical JSON is the same in any order of keys", () => {
  holds(fc.dictionary(phrase, fc.jsonValue({ maxDepth: 1 })), (value) => {
    expect(canonicalJson([Object.fromEntries(Object.entries(value).reverse())])).toBe(canonicalJson([value]));
  });
});

test("an envelope's signature holds for its own type and payload alone", () => {
  const key = signingKeyFrom(newPrivatePem());
  holds(phrase, phrase, fc.constantFrom("payload", "payloadType"), damage, (type, text, field, edits) => {
    const envelope = signEnvelope(type, text, key);
    expect([payloadOf(envelope).toString(), isEnvelopeSignedBy(envelope, key)]).toEqual([text, true]);
    const other = { ...envelope, [field]: garbled(envelope[field], edits) };
    expect(isEnvelopeSignedBy(other, key)).toBe(
      other.payloadType === type && payloadOf(other).equals(Buffer.from(text)),
    );
  });
});

// Nothing is timed. Work that grew with the square of these lengths would take many minutes, and end as a hang does.
test.each(["a", " ", "\n", "(", "&", "a.", "test ", "expected:<"])("a megabyte of %j is read through", (piece) => {
  const long = piece.repeat(2 ** 20 / piece.length);
  const transcript = new Transcript();
  for (const line of ["   Doc-tests a", "running 1 test", ` Running ${long}`, "test a ... ok"])
    transcript.readLine(line);
  expect(transcript.programs[0].outcomes.get("a")).toBe("passed");
  const tap = new TapReader();
  for (const line of [`not ok 1 ${long}!`, long, "1..1"]) tap.readLine(line);
  expect(tap.results()[0].status).toBe("failed");
  expect(parseJunit(`<testsuite><![CDATA[${long}]]></testsuite>`).isWhole).toBe(true);
  expect(parseDiagnostics(`${long}!`)).toEqual([]);
  expect(newDiagnostics([], [{ path: "a", line: 1, code: "", message: `${long}!` }])).toHaveLength(1);
  expect(parseCoverage(`mode: set\n${long}`)).toBeNull();
  expect(comparedIn(long, [/expected:<(.*)> but was:<(.*)>/])).toEqual({});
  expect(reasonForDeclining(long)).toBeNull();
});
