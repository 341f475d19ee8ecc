# Callers rely on the order of parameters.
statuses:
  a.py: conflict
