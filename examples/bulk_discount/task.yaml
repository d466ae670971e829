task_id: bulk_discount
title: Give a bulk discount
prompt: Take a tenth off any line with twelve items or more.
workspace: workspace
intent: fix
allowed_files: [src, test]
adapter: replay
replay_file: replay.json
retry_budget: 2
