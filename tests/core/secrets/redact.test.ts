import fc from "fast-check";
import { expect, test } from "vitest";
import { credentialsOfFile, knownSecrets, secretsAmong, secretsInEnv } from "../../../src/core/secrets/known.js";
import { redactor } from "../../../src/core/secrets/redact.js";
import { excerpt, firstLine } from "../../../src/core/text.js";

const secret = "zq7c41be09d2a85f63e7b10c94d8a2f5";
const redact = redactor([secret, 'pa"ss\\word-1', "open/sesame+9"]);

test.each([
  [firstLine(`is ${secret}`, 20), "is [redacted]…"],
  [excerpt(`${secret} and ${secret}`, 36), "[redacted]\n[… 33 characters cut …]\n[redacted]"],
  [`'${secret.slice(0, 12)}...${secret.slice(-13)}'`, "'[redacted]...[redacted]'"],
  [JSON.stringify('pa"ss\\word-1'), '"[redacted]"'],
  ["GET /?q=open%2Fsesame%2B9", "GET /?q=[redacted]"],
  ["$ mysqldump -pKd8Zw2Lq7Xv4 shop", "$ mysqldump -p[redacted] shop"],
  ["SMTP_PASSWORD=abc\nHOME=/srv", "SMTP_PASSWORD=[redacted]\nHOME=/srv"],
])("what %j has of a secret is hidden", (text, expected) => {
  expect([redact(text), redact(expected)]).toEqual([expected, expected]);
});

test.each([
  "wait... for it…",
  "diff --git a/a.py b/a.py\n+login(password=user2_pass1, url=f'pg://{user}:{password}@db')\n",
  '+const A = "-----BEGIN RSA PRIVATE KEY-----";\n+send(everything);\n+const B = "-----END RSA PRIVATE KEY-----";',
  '<div class="sk-chasing-dots-container-inner">',
])("%j stays as it is", (text) => {
  expect(redact(text)).toBe(text);
});

test("a value is a secret by its name or its place, unless it could be ordinary text", () => {
  const base64 = "/9jK2mP4qR7sT1vW3xY5zA8bC0dE6fG+hI2jK4lM";
  const variables = {
    A_SECRET: base64,
    SSH_KEY: "/home/Ann/id2",
    PWD: "/srv",
    BYPASS: "every-cache-1",
    URL: "a://b:postgres@c",
    TOKEN_LIFETIME: "86400000",
    SESSION_KEY: "user_sessions",
  };
  expect(secretsAmong(variables)).toEqual([base64]);
  expect(secretsInEnv('# OLD_TOKEN=retired-1\nA_SECRET="line-one-1\\nline-two-2"')).toEqual([
    "retired-1",
    "line-one-1\\nline-two-2",
    "line-one-1\nline-two-2",
  ]);
});

test("a known secret that could be a name or a placeholder is not held against a text", () => {
  const values = [secret, "order_items", "your-api-key", "plum-otter-lantern"];
  expect(knownSecrets(values)(values.join(" "))).toEqual([secret, "plum-otter-lantern"]);
});

const PIECES = [
  ..."eyJ- eyJ . sk- xoxb- xoxb-1- SG. ops_ey npm_ ghp_ AKIA :// a: @ https://hooks. / token= PASSWORD=' \" ' ` \\".split(
    " ",
  ),
  ..."password| is |pw|--password | -p| -u a:|**|value|secrets:\n |,|MIIEvQ".split("|"),
  ..."<key> a A 1 aB3 _ - … ... [1 # { $ %".split(" "),
  ...[" ", "\n", "\t", "Bearer ", "diff --git ", " b/", "-----BEGIN PRIVATE KEY-----", "-----END PRIVATE KEY-----"],
];
const noise = (maxLength) => fc.array(fc.constantFrom(...PIECES), { maxLength }).map((pieces) => pieces.join(""));

test("a known secret is hidden whatever surrounds it", () => {
  fc.assert(
    fc.property(noise(12), noise(12), (before, after) => {
      expect(redact(before + secret + after)).not.toContain(secret);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

// At this length, a pattern that takes quadratic time runs into the suite's time limit.
test("no repeated text stalls the scan, or loses a secret at its end", () => {
  const flood = fc.tuple(noise(3), noise(3)).map(([start, unit]) => start + unit.repeat(250_000 / (unit.length || 1)));
  fc.assert(
    fc.property(flood, (text) => {
      const shape = `ghp_${secret}ab12`;
      expect(credentialsOfFile("secrets/a", `${text}\n${shape}`)).toContain(shape);
      expect(secretsInEnv(`${text}"'\`\n`)).not.toContain("");
      expect(redact(`${text} ${secret}`)).not.toContain(secret);
    }),
    { seed: 1, numRuns: 60, examples: [["eyJ-".repeat(62_000)]] },
  );
});

test("a token of many megabytes does not overflow the stack", () => {
  expect(redact(`${"xoxb-".repeat(2_400_000)} ${secret}`)).not.toContain(secret);
});
