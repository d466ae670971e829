# What do retries add, and what does the gearbox add to them?
tasks: [../page_count, ../split_bill, ../greeting]
arms:
  baseline: { mode: baseline }
  sequential: { controller: sequential }
  gearbox: { controller: gearbox, candidates: 3 }
