task_id: shipping_quote
title: Charge postage for every started kilogram
prompt: quote() charges too little for a parcel that is not a whole number of kilograms.
workspace: workspace
intent: fix
adapter: replay
replay_file: replay.json
retry_budget: 2
