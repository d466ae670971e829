task_id: backup_names
title: Sort backups by date
prompt: Backup names do not sort by date, so latest_backup picks the wrong one.
workspace: workspace
intent: fix
allowed_files: ["lib/*.sh"]
oracles:
  - { name: check, command: sh tests/check.sh }
adapter: replay
replay_file: replay.json
retry_budget: 2
