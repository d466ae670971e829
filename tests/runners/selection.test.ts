import { expect, test } from "vitest";
import { RUNNERS } from "../../src/runners/registry.js";
import { commandOf, expandScripts } from "../../src/runners/script-steps.js";
import { withFilesSelected } from "../../src/runners/selection.js";

const project = { files: ["tests/test_old.py", "test/old.test.js", "src/old.test.js", "api/tests/test_old.py"] };

test.each([
  [
    "A=1 .venv/bin/python -m pytest -q tests/test_old.py::test_a -m slow",
    "tests/test_new.py",
    "A=1 .venv/bin/python -m pytest -q tests/test_new.py",
  ],
  [
    "pytest --rootdir tests --ignore tests/test_old.py tests",
    "tests/test_new.py",
    "pytest --rootdir tests --ignore tests/test_old.py tests/test_new.py",
  ],
  ["make build && pytest tests && pytest api", "tests/test_new.py", "make build && pytest tests/test_new.py && true"],
  ["cd api && uv run pytest", "api/tests/test_new.py", "cd api && uv run pytest tests/test_new.py"],
  ["python3 -m unittest tests.test_old", "tests/test_new.py", "python3 -m unittest tests/test_new.py"],
  ["python3 -m unittest discover -s tests", "tests/test_new.py", "python3 -m unittest discover -s tests"],
  [
    "vitest run src -t old --config=vitest.config.js",
    "src/a b.test.js",
    "vitest run --config=vitest.config.js 'src/a b.test.js'",
  ],
  ["react-scripts test", "src/new.test.js", "react-scripts test src/new.test.js"],
  [
    "node --import ./test/setup.js --test 'test/*.test.js'",
    "test/new.test.js",
    "node --import ./test/setup.js --test test/new.test.js",
  ],
  ["go test -race -run=Old -coverpkg ./... ./cart", "tax/new_test.go", "go test ./... -race -coverpkg ./..."],
  [
    "cargo test -p cart --features 'a b' --lib old -- --exact",
    "tests/new.rs",
    "cargo test --features 'a b' --workspace --test new",
  ],
  ["./mvnw '-Dtest=Old*' -Pfast test", "src/test/java/NewTest.java", "./mvnw -Pfast test"],
  ["gradle test --tests OldTest --info", "src/test/java/NewTest.java", "gradle test --info"],
])("%s, for %s", (command, file, selected) => {
  const steps = expandScripts(command, null);
  const runner = RUNNERS.find(({ recognises }) => steps.some(({ words }) => recognises(words)));
  expect(commandOf(withFilesSelected(steps, runner, { check: { cwd: "" }, project, files: [file] }))).toBe(selected);
});
