task_id: leap_year
title: Follow the Gregorian rule for centuries
prompt: is_leap() takes 1900 for a leap year.
workspace: workspace
intent: fix
allowed_files: [dates.py]
oracles:
  - { name: pytest, kind: pytest, command: -q }
required_checks: [pytest]
adapter: replay
replay_file: replay.json
retry_budget: 2
