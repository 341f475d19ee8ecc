# The lines only look like keywords of the call around their string.
statuses:
  a.py: conflict
