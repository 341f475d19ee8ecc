# The lines look like flags, but they are text.
statuses:
  a.sh: conflict
