# A file that the fork removed does not come back.
statuses:
  keep.txt: merged
