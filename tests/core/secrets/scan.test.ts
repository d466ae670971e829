import { createHash, generateKeyPairSync } from "node:crypto";
import { expect, test } from "vitest";
import { holdsRealCredential, secretsBehindFilter } from "../../../src/core/secrets/known.js";
import { credentialsInFile, mustStayOut } from "../../../src/system/credentials.js";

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
  ["a.md", "- __API key__ — `@`", random(23)],
  ["a.md", "The password for the staging database is @.", random(17)],
  ["a.md", "Token (production):\n\n```\n@\n```", random(34)],
  ["a.md", "| Passphrase | @ |", "Otter&Plum77"],
  ["a.md", "| Host | Password |\n|---|---|\n| mail | @ |", "Autumn2029x"],
  ["a.md", "wget --http-password @ a.invalid", "Autumn2029!"],
  ["a.md", "curl --user 'ann:@' a.invalid", random(15)],
  ["a.md", "docker login -u ann -p @", random(25)],
  ["a.sql", "ALTER USER ann IDENTIFIED BY '@';", random(13)],
  ["a.py", "run(\"CREATE ROLE r LOGIN PASSWORD '@'\")", random(29)],
  ["slapd.conf", "rootpw\t@", random(31)],
  ["a.csh", "setenv DEPLOY_TOKEN @", random(35)],
  ["a.plist", "<key>ClientSecret</key>\n<string>@</string>", random(37)],
  ["a.json", '[{"name": "authToken", "value": "@"}]', random(38)],
  ["a.tsv", "site\tpwd_hint\tdb password\nmail\tnone\t@", random(39)],
  ["a.yml", "metadata:\n  uid: 7f3a9c1e5b2d8f40\nstringData:\n  mail: @\nkind: Secret", random(41)],
  ["a.yml", "api_keys:\n  maps: @\nbuild: 7f3a9c1e5b2d8f40", random(42)],
  ["ops/creds/mail", "ann\n@\n", random(43)],
  ["deploy.key", "@", "7f3a9c1e5b2d8f407f3a9c1e5b2d8f41"],
  ["smtp-password.txt", "@\n", "plum-otter-lantern"],
  [".dbpass", "*:*:*:ann:@", "Autumn2029x"],
  ["local/mail", "@\n", random(44)],
])("%s holds a credential in %j", (path, text, value) => {
  expect(found(path, text.replace("@", value))).toEqual([value]);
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
  ["README.md", `![coverage](https://ci.invalid/badge.svg?token=${random(16)})`],
  ["a.css", ".sk-folding-cube-container-large2 { color: red }"],
  ["a.js", 'const A = "-----BEGIN PRIVATE KEY-----";\nrun(everything);\nconst B = "-----END PRIVATE KEY-----";'],
  ["a.php", "['password' => 'nullable|between:12,64', 'token' => 'img/coin-2x.png', 'secret' => 'bold,14px'];"],
  ["a.ts", `const pool = { token: "0x${"6B17e4A9".repeat(5)}" }; check(token, x509v3ToB64u8);`],
  ["a.md", `Fix the token (${"3fa9c2d1".repeat(5)}), then run git log -p 3fa9c2d1e8b7 and docker run -u 1000:1000.`],
  ["a.md", "The password is hashed with `PBKDF2WithHmacSHA256`. The token is `base64UrlEncode2`."],
  ["a.md", `Pass --page-token ${random(20)}, or mysql -p$DB_PASSWORD, or --password <your-password>.`],
  ["a.json", `{"token": "none", "id": "${random(20)}"}`],
  ["keys/ann.pub", `ssh-ed25519 ${random(68)}`],
  ["config/credentials.yml.enc", random(80)],
  ["secrets/db_user", "reporting_admin"],
  [
    "a.md",
    `cli reset-password --client-id ${random(20)}\nRenew the token\n${random(21)}\n${random(62)}pw\n${random(64)}`,
  ],
  ["a.js", 'const names = ["onKeyDown", "onKeyUp"]; const hooks = { secret_key_fn: "toggleCBufferToJsValue" };'],
  ["REVISION", "3fa9c2d1".repeat(5)],
])("%s holds none in %j", (path, text) => {
  expect(found(path, text)).toEqual([]);
});

test("each line of a private key is a credential, also inside a JSON string", () => {
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const pem = privateKey.export({ type: "pkcs8", format: "pem" });
  // A line that starts with a plus may be a diff's, and is found with and without it.
  const distinct = (lines) => new Set(lines.map((line) => line.replace(/^\++/, "")));
  const lines = distinct(pem.match(/^[^-].+/gm));
  expect(distinct(found("id", pem))).toEqual(lines);
  expect(distinct(found("account.json", JSON.stringify({ pem })))).toEqual(lines);
});

test("a file in UTF-16 is read too", () => {
  const content = Buffer.from(`\uFEFFAPI_TOKEN=${random(20)}\r\n`, "utf16le");
  expect(credentialsInFile(".env", content)).toEqual([random(20)]);
});

const pairs = {
  rsa: generateKeyPairSync("rsa", { modulusLength: 1024 }),
  ec: generateKeyPairSync("ec", { namedCurve: "P-256" }),
  ed: generateKeyPairSync("ed25519"),
};

test.each([
  ["rsa", { type: "pkcs1" }],
  ["rsa", { type: "pkcs8" }],
  ["rsa", { type: "pkcs8", cipher: "aes-128-cbc", passphrase: "x" }],
  ["ec", { type: "sec1" }],
  ["ed", { type: "pkcs8" }],
])("a private %s key as %j is told by its structure, also in base64, and its public key is not", (kind, options) => {
  const { privateKey, publicKey } = pairs[kind];
  const forms = (key, how) => {
    const [der, pem] = ["der", "pem"].map((format) => Buffer.from(key.export({ ...how, format })));
    return [der, der.toString("base64"), `blob: ${pem.toString("base64").replace(/.{76}/g, "$&\n")}`];
  };
  const stayOut = (contents) => contents.map((content) => mustStayOut("data", Buffer.from(content)));
  expect(stayOut(forms(privateKey, options))).toEqual([true, true, true]);
  expect(stayOut(forms(publicKey, { type: "spki" }))).toEqual([false, false, false]);
});

test.each([
  ["a.js", `login({ password: "${random(20)}" })`, true],
  ["a.js", 'login({ password: "Autumn2029!" })', true],
  ["a.js", 'const icons = { password: "i18n:l0ck" }', false],
  ["a.yml", 'password: "i18n:l0ck"', true],
  ["session.key", createHash("sha256").update("raw").digest(), true],
  ["session.bin", createHash("sha256").update("raw").digest(), false],
])("an untracked %s with %j is left out: %s", (path, content, expected) => {
  expect(mustStayOut(path, Buffer.from(content))).toBe(expected);
});

test.each([
  [`Log in with the password ${random(20)}`, true],
  [`List token: "0x${"6B17e4A9".repeat(5)}" in the pool`, false],
  ["Since the token 3fa9c2d1e8b7 commit, the password 'Autumn2029!' is refused", false],
])("the goal %j holds a credential: %s", (goal, expected) => {
  expect(holdsRealCredential(goal, () => [])).toBe(expected);
});

test.each([
  ["ops/mail", "plum otter lantern\n", "\0sealed", ["plum otter lantern"]],
  ["ops/hosts", `mail ${random(20)}\nweb ${random(21)}`, `mail sealed\nweb ${random(21)}`, [random(20)]],
  ["ops/a.ini", `password = ${random(20)}\n`, "\0sealed", [random(20)]],
  ["ops/a.js", `const digest = "${random(20)}";`, "\0sealed", []],
])("the secrets that a filter hides in %s", (path, text, stored, expected) => {
  expect(secretsBehindFilter(path, text, stored)).toEqual(expected);
});
