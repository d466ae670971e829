task_id: calculator_bug
title: Repair addition
prompt: add() gives the wrong result.
workspace: workspace
intent: fix
allowed_files: [calc.py]
oracles:
  - { name: pytest, kind: pytest, command: -q }
required_checks: [pytest]
doubt_points: [Keep it small.]
adapter: replay
replay_file: replay.json
retry_budget: 2
