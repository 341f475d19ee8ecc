# The scheduler reads these comments.
statuses:
  a.sh: conflict
