import { createHash, generateKeyPairSync } from "node:crypto";
import { expect, test } from "vitest";
import { credentialsInFile } from "../../../src/system/credentials.js";

const random = (length) =>
  createHash("sha512").update(`${length}`).digest("base64").replace(/\W/g, "").slice(0, length);
const found = (path, text) => credentialsInFile(path, Buffer.from(text));

test.each([
  ["settings.js", 'exports.API_KEY = "@";', "made_up_4471bc09"],
  ["notes", "PAYMENTS_SECRET_KEY=@\n", "made_up_kd72mq10zz"],
  [".env", "export DB_PASSWORD=@ # ours", "plum-otter-lantern"],
  [".env", "SMTP_PASS='@'", "Winter2031!"],
  [".env.local", "DB_PASSWORD=@", "swordfish"],
  ["tests/local_settings.py", 'API_KEY = "@"', random(21)],
  ["a.json", '{"db": {"clientSecret": "@"}}', random(24)],
  ["a.yml", "mail:\n  password: @\n", "r4inb0w-Tr0ut"],
  ["a.ini", "[default]\naws_secret_access_key = @\n", random(40)],
  ["a.toml", 'maps_key = "@"', random(32)],
  ["a.xml", "<password>@</password>", random(12)],
  ["a.py", 'SECRET_KEY: str = "@"', random(50)],
  ["a.py", 'os.environ["AUTH_TOKEN"] = "@"', random(30)],
  ["a.py", 'os.getenv("API_KEY", "@")', random(26)],
  ["a.js", 'const key = process.env.API_TOKEN ?? "@";', random(27)],
  ["a.js", 'const CLIENT_SECRET =\n  "@";', random(64)],
  ["web.config", '<add key="ApiKey" value="@" />', random(22)],
  ["pod.yml", "- name: DB_PASSWORD\n  value: @\n", random(18)],
  [".netrc", "machine a.invalid login ann password @", random(19)],
  ["a.go", 'apiKey := "@"', random(20)],
  [".npmrc", "//registry.invalid/:_authToken=@", random(28)],
  ["a.txt", "postgres://app:@@db/app", random(14)],
  ["a.txt", "https://discord.com/api/webhooks/@", `8812/${random(60)}`],
  ["a.md", "Use @ to pay.", `sk_live_${random(24)}`],
  ["a.md", "Use @ to push.", `ghp_${random(36)}`],
  ["a.md", "Use @ for the shop. secretlint-disable-line", `shpat_${random(32)}`],
  ["a.sh", 'curl -H "Authorization: Bearer @"', random(33)],
])("%s holds a credential in %j", async (path, text, value) => {
  expect(await found(path, text.replace("@", value))).toEqual([value]);
});

test.each([
  ["a.js", "const token = getToken(); const secret = sha256Of2Parts;"],
  ["a.py", 'KEY = "user_id"\nPASSWORD_LABEL = "Your password"\nTOKEN = "access_token"\nconnect(password=db2_pass1)'],
  ["a.js", 'const options = { password: "changeme", auth: "oauth2-pkce", cacheKey: "9f8a7b6c5d4e3f2a1b0c" };'],
  ["a.js", 'const PASSWORD = "^(?=.*[a-z])\\\\d{8,20}$"; const token = "X-CSRF-Token";'],
  ["de.json", '{"password": "Passwort (mind. 8 Zeichen)", "key": "9f8a7b6c5d4e3f2a1b0c"}'],
  [".env.example", "API_KEY=your-api-key-here\nDB_PASSWORD=\nTOKEN=<token>\nSECRET=${OTHER}\nURL=pg://u:password@db"],
  [".env", "POSTGRES_PASSWORD=postgres\nSORT_KEY=customer_orders\nSSH_PRIVATE_KEY=~/.ssh/id_ed25519"],
  ["ci.yml", "token: ${{ secrets.TOKEN }}\nsecret: tls-certificate\npersist-credentials: false"],
  ["a.md", `AKIAIOSFODNN7EXAMPLE, ghp_${"x".repeat(36)} and token = client.oauth2.fetch(1)`],
  ["tests/config.test.js", `const token = "ghp_${random(36)}";`],
  ["a.js", 'const fields = ["password", "address2"]; readToken("utf16le1");'],
  ["README.md", `![coverage](https://ci.invalid/badge.svg?token=${random(10)})`],
  ["a.css", ".sk-folding-cube-container-large2 { color: red }"],
  ["a.js", 'const A = "-----BEGIN PRIVATE KEY-----";\nrun(everything);\nconst B = "-----END PRIVATE KEY-----";'],
])("%s holds none in %j", async (path, text) => {
  expect(await found(path, text)).toEqual([]);
});

test("each line of a private key is a credential, also inside a JSON string", async () => {
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const pem = privateKey.export({ type: "pkcs8", format: "pem" });
  const lines = pem.match(/^[^-].+/gm).map((line) => line.replace(/^\++/, ""));
  expect(await found("id", pem)).toEqual(lines);
  expect(await found("account.json", JSON.stringify({ pem }))).toEqual(lines);
});

test("a file in UTF-16 is read too", async () => {
  const content = Buffer.from(`\uFEFFAPI_TOKEN=${random(20)}\r\n`, "utf16le");
  expect(await credentialsInFile(".env", content)).toEqual([random(20)]);
});
