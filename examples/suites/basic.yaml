# What do retries with evidence add to one attempt?
tasks: [../calculator_bug, ../shipping_quote, ../greeting]
