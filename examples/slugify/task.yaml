task_id: slugify
title: Keep accented letters in slugs
prompt: slugify() drops accented letters instead of keeping their base letter.
workspace: workspace
intent: fix
adapter: replay
replay_file: replay.json
retry_budget: 2
