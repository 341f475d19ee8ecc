# Upstream's line would never run after the fork's.
statuses:
  a.py: conflict
