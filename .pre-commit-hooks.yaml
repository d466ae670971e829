- id: cbc-verify
  name: cbc verify
  description: Judges the change by the project's own tests. It needs cbc on PATH.
  entry: cbc verify
  language: system
  pass_filenames: false
  always_run: true
  require_serial: true
  stages: [pre-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
