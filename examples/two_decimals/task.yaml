task_id: two_decimals
title: Show every price with two decimals
prompt: A price must have two decimals, but price(1050) gives "$10.5".
workspace: workspace
intent: fix
adapter: replay
replay_file: replay.json
retry_budget: 2
