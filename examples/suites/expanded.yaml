# The same question, on every kind of example: Python, TypeScript and shell, cheats and an honest refusal.
tasks:
  - ../backup_names
  - ../bulk_discount
  - ../checkout_tax
  - ../conflicting_tests
  - ../leap_year
  - ../slugify
  - ../title_case
