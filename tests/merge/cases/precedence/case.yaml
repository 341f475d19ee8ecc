# Two siblings are reconciled by path, with no other rule.
statuses:
  ours.txt: held
  theirs.txt: merged
  drop.txt: deleted
  merge.txt: merged
