# Two tasks drawn by the seed, each run twice under both controllers.
tasks: [../calculator_bug, ../greeting, ../page_count, ../shipping_quote, ../split_bill]
sample: 2
seed: 7
repetitions: 2
arms:
  sequential: { controller: sequential }
  gearbox: { controller: gearbox, first_verified: true }
