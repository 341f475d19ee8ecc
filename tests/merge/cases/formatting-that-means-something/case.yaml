# A comma made a tuple, so this is no mere layout.
statuses:
  a.py: conflict
