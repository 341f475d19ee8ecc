# Upstream's edit follows a file that the fork renamed.
statuses:
  old.py: unchanged
  ours.py: merged
