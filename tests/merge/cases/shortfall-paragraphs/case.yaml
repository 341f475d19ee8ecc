# Known shortfall: a person would keep both, but nothing shows that two paragraphs are independent.
statuses:
  a.md: conflict
