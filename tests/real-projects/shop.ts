const manifest = (name, rest) => JSON.stringify({ name: `@shop/${name}`, version: "1.0.0", type: "module", ...rest });
const built = { exports: "./dist/index.js", types: "./dist/index.d.ts" };
const tsconfig = JSON.stringify({
  compilerOptions: {
    module: "nodenext",
    lib: ["es2020"],
    types: [],
    rootDir: "src",
    outDir: "dist",
    declaration: true,
    skipLibCheck: true,
  },
});

/** Two TypeScript packages, one importing the other's build, beside a Python service whose tests need PostgreSQL. */
export const SHOP = {
  ".gitignore": "node_modules\ndist\n.venv\n__pycache__\n",
  "cbc.yaml": `setup: pnpm install --frozen-lockfile && cd ledger && uv sync --frozen
build: pnpm --recursive run build
services:
  db:
    user: postgres
    start: initdb --no-sync -A trust -U shop "$DB_DIR/data" && exec postgres -F -D "$DB_DIR/data" -k "$DB_DIR" -p "$DB_PORT"
    ready: pg_isready -h 127.0.0.1 -p "$DB_PORT" -U shop
    stop: pg_ctl stop -m immediate -D "$DB_DIR/data"
checks:
  - { command: pnpm test, cwd: packages/cart, paths: [packages], services: [] }
  - command: uv run pytest
    cwd: ledger
    paths: [ledger]
    env: { DATABASE_URL: "postgresql://shop@127.0.0.1:\${DB_PORT}/postgres" }
`,
  "package.json": '{ "private": true }',
  "pnpm-workspace.yaml": "packages: [packages/*]\n",

  "packages/money/package.json": manifest("money", { ...built, scripts: { build: "tsc" } }),
  "packages/money/tsconfig.json": tsconfig,
  "packages/money/src/index.ts": `export function format(cents: number): string {
  return Math.floor(cents / 100) + "." + String(cents % 100);
}
`,
  "packages/cart/package.json": manifest("cart", {
    exports: "./index.js",
    scripts: { test: "node --test" },
    dependencies: { "@shop/money": "workspace:*" },
  }),
  "packages/cart/index.js": `import { format } from "@shop/money";

export const total = (prices) => format(prices.reduce((sum, price) => sum + price, 0));
`,
  "packages/cart/test/total.test.js": `import assert from "node:assert/strict";
import test from "node:test";
import { total } from "../index.js";

test("adds", () => assert.equal(total([250, 1025]), "12.75"));
`,

  "ledger/pyproject.toml": `[project]
name = "ledger"
version = "1.0.0"
requires-python = ">=3.9"
dependencies = ["pg8000"]

[dependency-groups]
dev = ["pytest"]

[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"
`,
  "ledger/src/ledger/__init__.py": `def balance(db, account):
    return db.run("select sum(cents) from entries where account = :account", account=account)[0][0]
`,
  "ledger/tests/conftest.py": `import os
from urllib.parse import urlparse

import pg8000.native
import pytest


@pytest.fixture(scope="session")
def db():
    url = urlparse(os.environ["DATABASE_URL"])
    connection = pg8000.native.Connection(url.username, url.hostname, url.path[1:], url.port)
    # This fails on a database that an earlier run has used.
    connection.run("create table entries (account text, cents int)")
    return connection
`,
  "ledger/tests/test_balance.py": `from ledger import balance


def test_adds_entries(db):
    db.run("insert into entries values ('rent', 500), ('rent', -120), ('food', 7)")
    assert balance(db, "rent") == 380
`,
};
