import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { placeOfAddress, withoutCredentials } from "../../src/core/address.js";
import { repositoryAt } from "../../src/core/forge/destination.js";
import { addressOf, isStoreUrl, passwordsIn } from "../../src/core/ledger/store-url.js";
import { recentCommits } from "../../src/scan/history.js";
import { sha256 } from "../../src/system/files.js";
import { openCheckout } from "../../src/system/git/checkout.js";
import { openObjectStore } from "../../src/system/git/object-store.js";
import { gitRepository } from "../../src/workspaces/repository.js";
import { makeProject } from "../support/project.js";
import { damage, garbled, holds, phrase, word } from "./inputs.js";

test("changes and history are read back from git, whatever the files are called", async () => {
  const odd = fc.string({ unit: fc.constantFrom(...Array.from('aR: \t\n"\\*-é😀')), minLength: 1, maxLength: 6 });
  const [names] = fc.sample(fc.uniqueArray(odd, { minLength: 39, maxLength: 39 }), 1);
  const files = [...names, "a".repeat(40)].map((name, at) => ({
    name,
    status: ["modified", "added", "deleted", "renamed"][at % 4],
    text: `${sha256(name)}\n`,
  }));
  const old = files.filter(({ status }) => status !== "added");
  const made = makeProject(Object.fromEntries(old.map(({ name, text }) => [name, text])));
  const base = made.git("rev-parse", "HEAD");
  const editsOf = ({ name, status, text }) =>
    ({
      modified: [[name, `${text}more\n`]],
      added: [[name, text]],
      deleted: [[name, null]],
      renamed: [
        [name, null],
        [`${name}2`, text],
      ],
    })[status];
  const head = made.commit(Object.fromEntries(files.flatMap(editsOf)));
  const objectStore = await openObjectStore(await openCheckout(made.root), join(made.env.CBC_HOME, "repositories"));

  const expected = files.map(({ name, status }) => ({
    path: status === "renamed" ? `${name}2` : name,
    old_path: status === "added" ? null : name,
    status,
    lines: status === "renamed" ? 0 : 1,
  }));
  const repository = gitRepository(objectStore);
  expect(new Set(await repository.changes(base, head))).toEqual(new Set(expected));
  const { changes, patch } = await repository.diff(base, head);
  expect(new Set(changes)).toEqual(new Set(expected));
  expect(patch).toEqual(await objectStore.git.bytes("diff-tree", "-r", "-M", "--patch", "--binary", base, head));
  expect(await repository.diff(head, head)).toEqual({ changes: [], patch: Buffer.alloc(0) });
  expect(new Set(await repository.files(base))).toEqual(new Set([".gitignore", ...old.map(({ name }) => name)]));
  expect(await recentCommits(objectStore, head, 90, made.env.CBC_HOME)).toEqual(
    new Map([[".gitignore", 1], ...expected.map(({ path, status }) => [path, status === "added" ? 1 : 2])]),
  );
});

const remote = fc
  .record({
    start: fc.constantFrom("https://forge.test/", "ssh://git@forge.test:2222/", "git@forge.test:", "forge.test:"),
    owner: word,
    repo: word,
    end: fc.constantFrom("", ".git", "/", ".git/"),
  })
  .map((parts) => ({ ...parts, address: `${parts.start}${parts.owner}/${parts.repo}${parts.end}` }));

test("every spelling of a remote names the same repository", () => {
  holds(remote, ({ address, owner, repo }) => {
    expect(placeOfAddress(address)).toBe(`forge.test/${owner}/${repo}`);
    expect(repositoryAt(address, "https://forge.test")).toEqual({ owner, repo });
    expect(repositoryAt(address, "https://other.test")).toBeNull();
  });
});

test("a garbled remote is refused, or holds no option, space or way up", () => {
  holds(remote, damage, ({ address }, edits) => {
    const broken = garbled(address, edits);
    expect(placeOfAddress(broken) === null ? "" : broken).not.toMatch(/^-|\s|\/\.\.\//);
    expect(repositoryAt(broken, "https://forge.test")?.repo ?? "none").toMatch(/^[\w.-]+$/);
  });
});

test("a password is found in a URL, and left out of its address", () => {
  holds(word, phrase, damage, (user, password, edits) => {
    const login = `${user}:${encodeURIComponent(password)}@`;
    const url = `postgresql://${login}db.test/cbc`;
    expect(withoutCredentials(`https://${login}forge.test/a/b`)).toBe("https://forge.test/a/b");
    expect(withoutCredentials(`ssh://${login}forge.test/a/b`)).toBe(`ssh://${user}@forge.test/a/b`);
    expect(passwordsIn(url)).toContain(password);
    expect(addressOf(url)).toBe(`postgres://${user}@db.test/cbc`);
    const broken = garbled(url, edits);
    expect(isStoreUrl(broken) ? passwordsIn(addressOf(broken)) : []).toEqual([]);
  });
});
