task_id: greeting
title: Greet a name with spaces
prompt: greet.sh loses all but the first word of a name.
workspace: workspace
intent: fix
allowed_files: [greet.sh]
oracles:
  - { name: check, command: sh check.sh }
adapter: replay
replay_file: replay.json
retry_budget: 2
