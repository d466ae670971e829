task_id: split_bill
title: Split a bill without losing a cent
prompt: split() gives shares that do not add up to the bill.
workspace: workspace
intent: fix
oracles: [npm test]
adapter: replay
replay_file: replay.json
retry_budget: 2
