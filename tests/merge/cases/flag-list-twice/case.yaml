# The fork has upstream's new flag already, further down the same list.
statuses:
  a.sh: conflict
