# Known shortfall: a person would keep both, but nothing shows that two sentences are independent.
statuses:
  a.md: conflict
