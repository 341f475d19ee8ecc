# Beside the layout, the fork changed a value in one file and left a note in the other.
init: --rename acme=zenith
statuses:
  a.py: conflict
  b.py: conflict
