# Git calls this clean, so the fast checks must speak.
statuses:
  a.py: merged
exit: 1
