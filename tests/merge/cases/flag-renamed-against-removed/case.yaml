# The fork's new flag may stand for the one that upstream removed.
statuses:
  a.sh: conflict
