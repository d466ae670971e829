task_id: page_count
title: Count a last page that is not full
prompt: pageCount() leaves out a last page that is not full.
workspace: workspace
intent: fix
oracles: [npm test]
adapter: replay
replay_file: replay.json
retry_budget: 2
