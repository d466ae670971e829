task_id: title_case
title: Capitalise the first word of a title
prompt: title_case() leaves a leading "the" in lower case.
workspace: workspace
intent: fix
adapter: replay
replay_file: replay.json
retry_budget: 2
