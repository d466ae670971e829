# yaml-language-server: $schema=schemas/project.schema.json
# `cbc verify` on this repository runs the main suite. Run `npm test` once first, which installs its tools.
checks:
  - name: main
    # Some tests start the bundled command, so each tree is built.
    command: node scripts/build.js && vitest run --project main
    timeout_seconds: 2400
carry: [.tools/python, .tools/runners]
policy:
  # The two promises: what is public stays, and what was stored opens.
  protected_paths: [tests/compatibility, src/store/sqlite/schema.ts, src/store/postgres/schema.ts]
