task_id: checkout_tax
title: Tax the discounted price
prompt: An order with a coupon is taxed on its full price. Tax what the customer pays, and show the discount on the receipt.
workspace: workspace
intent: fix
allowed_files: [shop]
oracles:
  - { name: pytest, kind: pytest, command: -q }
required_checks: [pytest]
adapter: replay
replay_file: replay.json
retry_budget: 2
