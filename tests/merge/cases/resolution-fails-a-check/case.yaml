# The joined keywords would break the call, so the conflict stays.
statuses:
  a.py: conflict
  lib.py: merged
