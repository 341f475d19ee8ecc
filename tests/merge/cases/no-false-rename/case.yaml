# A file that the fork lacks is not mistaken for a similar one that both sides have.
statuses:
  a.py: conflict
